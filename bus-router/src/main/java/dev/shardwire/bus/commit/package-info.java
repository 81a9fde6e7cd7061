/** Turns requests into log entries, in batches. */
@NullMarked
package dev.shardwire.bus.commit;

import org.jspecify.annotations.NullMarked;
