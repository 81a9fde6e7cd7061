package dev.shardwire.server.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.net.SocketAddress;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One master for all partitions: the one that the Sentinels name. */
final class SentinelTopology implements Topology {
    private final LettuceConnectionFactory factory;
    private final RedisSentinelConfiguration sentinels;
    private final Mono<String> named;
    private final Flux<String> namedLater;

    SentinelTopology(LettuceConnectionFactory factory) {
        this.factory = factory;
        sentinels = requireNonNull(factory.getSentinelConfiguration());
        named = Mono.fromCallable(this::ask)
                .subscribeOn(Schedulers.boundedElastic())
                .cache(ANSWER_HOLDS);
        // Sentinels that do not answer are no reason to leave a master that does.
        namedLater = named.onErrorComplete()
                .delaySubscription(ASK_AGAIN_EVERY)
                .repeat()
                .share();
    }

    @Override
    public Mono<Master> masterOf(HashTag tag) {
        return named.map(first -> new Master(
                address(),
                factory,
                namedLater.filter(later -> !later.equals(first)).next()));
    }

    @Override
    public String address() {
        return "the Sentinels " + sentinels.getSentinels();
    }

    /** Spring Data offers only {@code SENTINEL MASTERS}, which names the old master until the end of a failover. */
    private String ask() throws IOException {
        String name = requireNonNull(sentinels.getRequiredMaster().getName());
        try (var sentinel = ((RedisClient) factory.getRequiredNativeClient()).connectSentinel()) {
            SocketAddress master = sentinel.sync().getMasterAddrByName(name);
            if (master == null) {
                throw new IOException("they know no master named " + name);
            }
            return master.toString();
        }
    }
}
