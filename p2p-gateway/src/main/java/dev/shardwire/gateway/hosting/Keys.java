package dev.shardwire.gateway.hosting;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/**
 * What became of each sender's recent keys. They are in Redis because a repeat may come after both the sender and the
 * target have moved to other gateways. Use it on the state loop.
 */
@Component
public final class Keys {
    private static final Script CLAIM = Script.writing("gateway/redis/claim.lua");
    private static final Script SETTLE = Script.freeing("gateway/redis/settle.lua");
    private static final Script PEEK = Script.reading("gateway/redis/peek.lua");
    private static final String DELIVERED = "delivered ";
    private static final int RETRY_MILLIS = 250;

    /** Past it a claim is left to expire, and its repeats get {@code link-lost} until then. */
    private static final int MAX_RETRYING = 10_000;

    private final Store store;
    private final StateLoop loop;
    private int retrying;

    Keys(Store store, StateLoop loop) {
        this.store = store;
        this.loop = loop;
    }

    /** The outcome that a repeat of this key gets, if the key is taken. */
    public CompletableFuture<Optional<Outcome>> peek(String scopedKey) {
        return store.run(PEEK, List.of(scopedKey)).thenApply(Keys::repeatOf);
    }

    /** As {@link #peek}; if empty, this message now holds the key. */
    CompletableFuture<Optional<Outcome>> claim(String scopedKey, String id) {
        boolean reachesRedis = store.isUp();
        return store.run(CLAIM, List.of(scopedKey, id, Dispatcher.KEY_MEMORY.toMillis()))
                .whenComplete((result, failure) -> {
                    if (failure != null && reachesRedis) {
                        settle(scopedKey, id, false); // the script may have run all the same
                    }
                })
                .thenApply(Keys::repeatOf);
    }

    /** Completes after the first attempt, and keeps trying if that failed. */
    CompletableFuture<?> settle(String scopedKey, String id, boolean delivered) {
        return store.run(SETTLE, List.of(scopedKey, id, delivered ? "delivered" : "unsent"))
                .handle((result, failure) -> {
                    if (failure != null && retrying < MAX_RETRYING) {
                        retrying++;
                        Runnable retry = () -> {
                            retrying--;
                            settle(scopedKey, id, delivered);
                        };
                        loop.eventLoop().schedule(retry, RETRY_MILLIS, MILLISECONDS);
                    }
                    return failure == null;
                });
    }

    static Outcome outcomeOfRepeat(String value) {
        return value.startsWith(DELIVERED)
                ? new Outcome.Delivered(value.substring(DELIVERED.length()))
                : new Outcome.Failed(new Refusal(
                        503,
                        Outcome.LINK_LOST,
                        "An earlier message with this key is being written, or was cut off and may have arrived. If this"
                                + " lasts, only the target can tell; a new 'key' may deliver it twice."));
    }

    private static Optional<Outcome> repeatOf(Result result) {
        return result.reply().isNil()
                ? Optional.empty()
                : Optional.of(outcomeOfRepeat(result.reply().text()));
    }
}
