/** NATS, and a client for its WebSocket port. */
@NullMarked
package dev.shardwire.bench.nats;

import org.jspecify.annotations.NullMarked;
