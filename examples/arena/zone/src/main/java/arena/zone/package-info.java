@NullMarked
package arena.zone;

import org.jspecify.annotations.NullMarked;
