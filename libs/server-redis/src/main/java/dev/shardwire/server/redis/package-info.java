/**
 * A service's state in Redis. The service declares a {@link dev.shardwire.server.redis.Keyspace} bean and gets a
 * {@link dev.shardwire.server.redis.Store}, which runs its scripts within an epoch; on that it may keep a
 * {@link dev.shardwire.server.redis.Log}. Every future and callback of this package completes on the
 * {@link dev.shardwire.server.redis.StateLoop}.
 */
@NullMarked
package dev.shardwire.server.redis;

import org.jspecify.annotations.NullMarked;
