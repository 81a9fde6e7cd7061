/** The router's data in Redis, and the replica that follows it. */
@NullMarked
package dev.shardwire.bus.redis;

import org.jspecify.annotations.NullMarked;
