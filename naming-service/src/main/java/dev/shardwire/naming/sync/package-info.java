/** Snapshots and deltas, and who is sent them. */
@NullMarked
package dev.shardwire.naming.sync;

import org.jspecify.annotations.NullMarked;
