@NullMarked
package arena.lobby;

import org.jspecify.annotations.NullMarked;
