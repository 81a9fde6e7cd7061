/** Turns commands into validated batches in the log. */
@NullMarked
package dev.shardwire.naming.commit;

import org.jspecify.annotations.NullMarked;
