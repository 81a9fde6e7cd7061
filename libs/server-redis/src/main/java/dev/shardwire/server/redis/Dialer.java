package dev.shardwire.server.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.codec.ByteArrayCodec;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Opens links as {@code spring.data.redis.*} says. Under Sentinel, each one goes to the master of the moment. */
final class Dialer {
    private static final Duration ASK_SENTINELS_EVERY = Duration.ofSeconds(1);

    private final StateLoop loop;
    private final LettuceConnectionFactory factory;

    Dialer(StateLoop loop, LettuceConnectionFactory factory) {
        if (factory.isClusterAware()) {
            throw new UnfitRedisException("Redis Cluster is not supported. Use one Redis, or Sentinel");
        }
        this.loop = loop;
        this.factory = factory;
    }

    /** Connects off the loop, because that blocks, and reports on it. {@code onFailure} also hears of a link lost later. */
    void dial(Consumer<Link> onOpen, Consumer<Throwable> onFailure) {
        Schedulers.boundedElastic().schedule(() -> {
            Runnable outcome;
            try {
                SocketAddress master = master();
                var connection = client().connect(ByteArrayCodec.INSTANCE);
                outcome = () -> {
                    var link = new Link(loop, connection, onFailure);
                    if (master != null) {
                        watch(link, master);
                    }
                    onOpen.accept(link);
                };
            } catch (RuntimeException e) {
                outcome = () -> onFailure.accept(e);
            }
            if (!loop.eventLoop().isShuttingDown()) {
                loop.execute(outcome);
            }
        });
    }

    /** A master that the Sentinels cannot reach is never told of its successor, and would go on taking our writes. */
    private void watch(Link link, SocketAddress master) {
        Mono.fromCallable(this::master)
                .subscribeOn(Schedulers.boundedElastic())
                // Sentinels that do not answer are no reason to leave a master that does.
                .onErrorComplete()
                .delaySubscription(ASK_SENTINELS_EVERY)
                .repeat(() -> link.isOpen())
                .filter(named -> !named.equals(master))
                .next()
                .filter(named -> link.isOpen())
                .subscribe(named -> loop.execute(() -> link.fail(new IOException("the master is now " + named))));
    }

    /** Blocks. Null without Sentinel. */
    private @Nullable SocketAddress master() {
        var sentinels = factory.getSentinelConfiguration();
        if (sentinels == null) {
            return null;
        }
        try (var sentinel = client().connectSentinel()) {
            return sentinel.sync()
                    .getMasterAddrByName(sentinels.getRequiredMaster().getName());
        }
    }

    private RedisClient client() {
        return (RedisClient) factory.getRequiredNativeClient();
    }

    String address() {
        var sentinel = factory.getSentinelConfiguration();
        return sentinel == null
                ? factory.getHostName() + ":" + factory.getPort()
                : "the Sentinels " + sentinel.getSentinels();
    }
}
