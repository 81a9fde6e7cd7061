package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveScriptingCommands;
import org.springframework.data.redis.connection.ReactiveStreamCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.core.types.Expiration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One connection to Redis, which opens with its first command. It never reconnects: after any failure but an error
 * reply, it fails all its calls and is finished. Use it on the state loop, where its calls also complete.
 */
final class StoreConnection {
    /** Only a value whose script never ran stays for so long. */
    private static final Expiration STAGED_FOR = Expiration.seconds(5);

    private final StateLoop loop;
    private final ReactiveRedisConnection redis;
    private final Consumer<Throwable> onLost;
    private final Deque<CompletableFuture<?>> pending = new ArrayDeque<>();
    private final Set<Script> loadedScripts = new HashSet<>();
    private @Nullable Throwable closedBy;

    /** {@code onLost} is told before the pending calls fail, and not at all after {@link #close}. */
    StoreConnection(StateLoop loop, ReactiveRedisConnection redis, Consumer<Throwable> onLost) {
        this.loop = loop;
        this.redis = redis;
        this.onLost = onLost;
    }

    /**
     * Runs scripts in the order of the calls, so a script's first call carries its source. Spring's template would try
     * the digest first, and later calls would overtake this one while it waited for {@code NOSCRIPT}.
     */
    CompletableFuture<Reply> eval(Script script, List<byte[]> keys, List<byte[]> arguments) {
        var values = new ByteBuffer[keys.size() + arguments.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = ByteBuffer.wrap(i < keys.size() ? keys.get(i) : arguments.get(i - keys.size()));
        }
        boolean loaded = !loadedScripts.add(script);
        ReactiveScriptingCommands scripting = redis.scriptingCommands();
        Flux<Object> reply = loaded
                ? scripting.evalSha(script.sha(), ReturnType.MULTI, keys.size(), values)
                : scripting.eval(UTF_8.encode(script.source()), ReturnType.MULTI, keys.size(), values);
        return call(reply.single().map(Reply::new)).exceptionallyCompose(failure -> {
            if (loaded && Outages.errorCode(failure).equals("NOSCRIPT")) {
                loadedScripts.clear();
                return eval(script, keys, arguments);
            }
            return CompletableFuture.failedFuture(failure);
        });
    }

    /** Stores a value for the next script, which finds out by itself if that failed. */
    void stage(byte[] key, byte[] value) {
        call(redis.stringCommands()
                .set(ByteBuffer.wrap(key), ByteBuffer.wrap(value), SetCondition.upsert(), STAGED_FOR));
    }

    /** Pass their results to {@link #call}. */
    ReactiveStreamCommands streamCommands() {
        return redis.streamCommands();
    }

    <T> CompletableFuture<T> call(Mono<T> command) {
        if (closedBy != null) {
            return CompletableFuture.failedFuture(closedBy);
        }
        var result = new CompletableFuture<T>();
        pending.add(result);
        // Queued, so that callers' code never runs inside Lettuce's decoder, or inside their own call.
        command.toFuture().whenCompleteAsync((value, failure) -> finish(result, value, failure), loop);
        return result;
    }

    void fail(Throwable cause) {
        close(cause, onLost);
    }

    void close() {
        close(new IOException("the connection was given up"), cause -> {});
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A future equals only itself, which is what is meant.
    private <T> void finish(CompletableFuture<T> result, T value, @Nullable Throwable failure) {
        if (failure == null) {
            pending.remove(result);
            result.complete(value);
        } else if (Outages.errorCode(failure).isEmpty()) {
            fail(failure);
        } else {
            pending.remove(result);
            result.completeExceptionally(failure);
        }
    }

    private void close(Throwable cause, Consumer<Throwable> tell) {
        if (closedBy != null) {
            return;
        }
        closedBy = cause;
        redis.closeLater().onErrorComplete().subscribe();
        tell.accept(cause);
        while (!pending.isEmpty()) {
            pending.remove().completeExceptionally(cause);
        }
    }
}
