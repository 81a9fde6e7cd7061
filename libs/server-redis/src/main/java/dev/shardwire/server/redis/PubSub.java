package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.VoidOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * A partition's channels in Redis's sharded pub/sub, for what replicas tell each other without storing it. Calls keep
 * their order. It never reconnects, so a listener has missed nothing until it is told that it is {@linkplain Listener#lost
 * lost}. Use it on the state loop, where its calls also complete.
 */
public final class PubSub {
    public interface Listener {
        void message(String channel, byte[] payload);

        /** Told before the pending calls fail, and not at all after {@link #close}. */
        void lost();
    }

    /** A connection that has subscribed can no longer publish. */
    private record Connections(
            StatefulRedisConnection<byte[], byte[]> out, StatefulRedisPubSubConnection<byte[], byte[]> in) {
        /** It blocks, and Spring Data has no sharded pub/sub. */
        static Connections open(RedisClient client) {
            var out = client.connect(ByteArrayCodec.INSTANCE);
            try {
                return new Connections(out, client.connectPubSub(ByteArrayCodec.INSTANCE));
            } catch (RuntimeException e) {
                out.closeAsync();
                throw e;
            }
        }

        void close() {
            out.closeAsync();
            in.closeAsync();
        }
    }

    private final StateLoop loop;
    private final String prefix;
    private final Listener listener;
    private final Consumer<Throwable> onFailure;
    private final Set<CompletableFuture<?>> pending = new LinkedHashSet<>();
    private final Queue<Runnable> untilConnected = new ArrayDeque<>();
    private @Nullable Connections connections;
    private boolean closed;

    /** @param prefix of all channels' names in Redis */
    PubSub(StateLoop loop, Master master, String prefix, Listener listener, Consumer<Throwable> onFailure) {
        this.loop = loop;
        this.prefix = prefix;
        this.listener = listener;
        this.onFailure = onFailure;
        Mono.fromCallable(() -> Connections.open((RedisClient) master.factory().getRequiredNativeClient()))
                .subscribeOn(Schedulers.boundedElastic())
                .toFuture()
                .whenCompleteAsync(this::connected, loop);
    }

    /** Completes once Redis sends the channel's messages here, this replica's own included. */
    public CompletableFuture<?> subscribe(String channel) {
        return call(open -> open.in.async().ssubscribe(nameOf(channel)));
    }

    public CompletableFuture<?> unsubscribe(String channel) {
        return call(open -> open.in.async().sunsubscribe(nameOf(channel)));
    }

    /** Completes with the number of replicas that Redis sends it to. */
    public CompletableFuture<Long> publish(String channel, byte[] payload) {
        return call(open -> open.out.async().spublish(nameOf(channel), payload));
    }

    /** Completes once the listener has had all that was published before the call. It also finds a dead connection. */
    public CompletableFuture<?> catchUp() {
        return call(open -> open.in.async().ping().thenCombine(open.out.async().ping(), String::concat));
    }

    public void close() {
        end(() -> {});
    }

    private byte[] nameOf(String channel) {
        return (prefix + channel).getBytes(UTF_8);
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A future equals only itself, which is what is meant.
    private <T> CompletableFuture<T> call(Function<Connections, CompletionStage<T>> command) {
        if (closed) {
            return CompletableFuture.failedFuture(Outages.unavailable());
        }
        var result = new CompletableFuture<T>();
        pending.add(result);
        Runnable send = () -> command.apply(requireNonNull(connections))
                .whenCompleteAsync(
                        (value, failure) -> {
                            if (failure != null) {
                                fail(failure);
                            } else if (pending.remove(result)) {
                                result.complete(value);
                            }
                        },
                        loop);
        if (connections == null) {
            untilConnected.add(send);
        } else {
            send.run();
        }
        return result;
    }

    private void connected(Connections opened, @Nullable Throwable failure) {
        if (failure != null) {
            fail(failure);
        } else if (closed) {
            opened.close();
        } else {
            connections = opened;
            var events = new Events();
            opened.in.addListener((RedisPubSubAdapter<byte[], byte[]>) events);
            opened.in.addListener((RedisConnectionStateListener) events);
            opened.out.addListener(events);
            // In RESP2, Lettuce takes a sharded message for the reply to whatever command is pending, and so loses it.
            var resp3 = new CommandArgs<>(ByteArrayCodec.INSTANCE).add(3);
            call(open -> open.in.async().dispatch(CommandType.HELLO, new VoidOutput<>(ByteArrayCodec.INSTANCE), resp3));
            untilConnected.forEach(Runnable::run);
            untilConnected.clear();
        }
    }

    private void fail(Throwable cause) {
        end(() -> {
            onFailure.accept(cause);
            listener.lost();
        });
    }

    private void end(Runnable tell) {
        if (closed) {
            return;
        }
        closed = true;
        if (connections != null) {
            connections.close();
        }
        tell.run();
        List<CompletableFuture<?>> unanswered = List.copyOf(pending);
        pending.clear();
        unanswered.forEach(call -> call.completeExceptionally(Outages.unavailable()));
    }

    /** Queued, so that the listener's code never runs inside Lettuce's decoder. */
    private final class Events extends RedisPubSubAdapter<byte[], byte[]> implements RedisConnectionStateListener {
        @Override
        public void smessage(byte[] channel, byte[] payload) {
            loop.execute(() -> {
                if (!closed) {
                    listener.message(new String(channel, UTF_8).substring(prefix.length()), payload);
                }
            });
        }

        @Override
        public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
            loop.execute(() -> fail(new IOException("Redis closed the connection")));
        }
    }
}
