/** Our services as they are shipped, and a client for their sockets. */
@NullMarked
package dev.shardwire.bench.ours;

import org.jspecify.annotations.NullMarked;
