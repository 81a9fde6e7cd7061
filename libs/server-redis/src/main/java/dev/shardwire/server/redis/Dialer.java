package dev.shardwire.server.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.scheduler.Schedulers;

/** Opens links as {@code spring.data.redis.*} says. Under Sentinel, each one goes to the master of the moment. */
final class Dialer {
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
                var connection = ((RedisClient) factory.getRequiredNativeClient()).connect(ByteArrayCodec.INSTANCE);
                outcome = () -> onOpen.accept(new Link(loop, connection, onFailure));
            } catch (RuntimeException e) {
                outcome = () -> onFailure.accept(e);
            }
            if (!loop.eventLoop().isShuttingDown()) {
                loop.execute(outcome);
            }
        });
    }

    String address() {
        var sentinel = factory.getSentinelConfiguration();
        return sentinel == null
                ? factory.getHostName() + ":" + factory.getPort()
                : "the Sentinels " + sentinel.getSentinels();
    }
}
