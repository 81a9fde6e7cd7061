package dev.shardwire.server.redis;

import java.util.function.Consumer;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;

/**
 * The Redis that takes a partition's writes.
 *
 * @param address for the log
 * @param wholeness fails if some of the partition's keys lie elsewhere
 * @param successor the address of another, once that has taken its place. A master that is cut off from its peers is
 *     never told so, and would go on taking our writes
 */
record Master(String address, LettuceConnectionFactory factory, Mono<?> wholeness, Mono<String> successor) {
    /** One that has all keys there are. */
    Master(String address, LettuceConnectionFactory factory, Mono<String> successor) {
        this(address, factory, Mono.empty(), successor);
    }

    StoreConnection connect(StateLoop loop, Consumer<Throwable> onLost) {
        return new StoreConnection(loop, factory.getReactiveConnection(), onLost);
    }
}
