/** The load generator: one thread, plain sockets and raw bytes, for both sides of every comparison. */
@NullMarked
package dev.shardwire.bench.load;

import org.jspecify.annotations.NullMarked;
