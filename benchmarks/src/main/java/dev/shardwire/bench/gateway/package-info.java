/** The gateway beside NATS, and its codec beside Jackson. */
@NullMarked
package dev.shardwire.bench.gateway;

import org.jspecify.annotations.NullMarked;
