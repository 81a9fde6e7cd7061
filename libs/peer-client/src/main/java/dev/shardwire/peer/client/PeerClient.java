package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A player or a server that exchanges values and calls with others through whichever gateway answers. When one dies, the
 * client goes on at the next with its handlers, groups and unanswered sends. Any thread may call it. Handlers, the
 * listener and the callbacks of futures run off its event loop, and may wait for its answers. Closing it gives what is
 * under way up to 2 s.
 *
 * <pre>{@code
 * PeerClient ann = PeerClient.to(URI.create("http://localhost:8083")).id("Ann").start();
 * ann.handle("NOTE", message -> show(message.sender(), message.data())).ready().join();
 * ann.send("Ben", "NOTE", RawJson.of("well met"));
 * }</pre>
 */
public final class PeerClient extends ServiceClient {
    private static final int CALLS_AT_A_TIME = 64;

    private final Session session;
    private final AtomicBoolean isStarted = new AtomicBoolean();

    public enum Throttle {
        DEFAULT,
        /** 800 bytes a second, at which World of Warcraft's add-ons send. */
        WOW
    }

    private PeerClient(Builder builder) {
        super(builder, Session.CLOSE_PATIENCE.plusSeconds(1));
        session = new Session(
                callbacks,
                builder.gateways(),
                new Session.Settings(
                        builder.id,
                        builder.isHosted,
                        builder.throttle == Throttle.WOW ? "wow" : null,
                        builder.listener,
                        builder.maxMessageBytes,
                        builder.sendTimeout,
                        waitOutRefusals));
    }

    /** @param urls the gateways' base URLs, or that of a load balancer in front of them */
    public static Builder to(List<URI> urls) {
        return new Builder(checked(urls, "http://localhost:8083"));
    }

    public static Builder to(URI... urls) {
        return to(List.of(urls));
    }

    /** Starts connecting a client from {@link Builder#build}, and returns without waiting for a gateway. */
    public PeerClient start() {
        if (isStarted.compareAndSet(false, true)) {
            session.socket.start();
        }
        return this;
    }

    /** Completes once every gateway can reach this peer. It waits out an outage, and fails if the peer is turned away. */
    public CompletableFuture<Void> ready() {
        return isStarted.get()
                ? ask(session::whenReady)
                : CompletableFuture.failedFuture(new IllegalStateException("Call start() first."));
    }

    /** Empty until the first connection is ready, if the token names the peer. */
    public Optional<String> id() {
        return Optional.ofNullable(session.id);
    }

    public boolean isConnected() {
        return session.isConnected;
    }

    /**
     * Adds a handler of messages. One from an inbox is acknowledged when its handlers have returned.
     *
     * @param prefix or {@code *} for all
     */
    public Listening handle(String prefix, MessageHandler handler) {
        return session.messages.handle(prefix, requireNonNull(handler, "handler"));
    }

    public CompletableFuture<Delivery> send(String target, String prefix, RawJson data) {
        return send(Send.of(target, prefix, data));
    }

    /**
     * One thread's sends to one target with one priority keep their order. While an outcome is unknown, the message is
     * repeated safely. A transient one is sent at once or fails.
     *
     * @return completes once it is delivered. It fails with a {@link Refusal}, whose detail says if it may have arrived
     */
    public CompletableFuture<Delivery> send(Send message) {
        return attempt(() -> session.outbox.send(message));
    }

    public CompletableFuture<Reply> request(String target, String prefix, RawJson data) {
        return request(PeerCall.of(target, prefix, data));
    }

    /**
     * Calls a peer, or one of a bus's servers. The call is sent at most once.
     *
     * @return it fails with a {@link ResponderError}, or with a {@link Refusal} such as {@code no-responder}. After {@code
     *     timeout} or {@code unavailable}, the call may have run
     */
    public CompletableFuture<Reply> request(PeerCall call) {
        return attempt(() -> session.calls.start(call.fields(), call.timeout()));
    }

    /**
     * Answers calls, up to 64 at a time. Of several handlers, the oldest with the call's own prefix answers.
     *
     * @param prefix or {@code *} for those that have no handler of their own
     */
    public Listening serve(String prefix, PeerRequestHandler handler) {
        return serve(prefix, CALLS_AT_A_TIME, handler);
    }

    /** @param concurrency how many threads may be in the handler at once */
    public Listening serve(String prefix, int concurrency, PeerRequestHandler handler) {
        return session.responders.serve(prefix, concurrency, requireNonNull(handler, "handler"));
    }

    public CompletableFuture<Void> join(String bus) {
        return join(Join.of(bus));
    }

    /** Completes once the peer gets every later message to this bus or one above it. It holds across reconnects. */
    public CompletableFuture<Void> join(Join group) {
        return ask(joined -> session.groups.join(group, joined));
    }

    /**
     * Messages that had arrived by the time that it completes are still handled.
     *
     * @param bus the path that was joined, or the one that the group has had since a move
     */
    public CompletableFuture<Void> leave(String bus) {
        return ask(left -> session.groups.leave(bus, left));
    }

    /** The last known members of a group, by id. Empty unless it was joined {@linkplain Join#withPresence with presence}. */
    public List<Member> members(String group) {
        return session.groups.members(group);
    }

    /** Replaces the list of peers whose {@linkplain PeerListener#onPresence presence} is followed. */
    public CompletableFuture<Void> watch(Collection<String> peers) {
        List<String> copy = List.copyOf(peers);
        return ask(granted -> session.watched.peers.replace(copy, granted));
    }

    /** Replaces the list of peers whose messages and calls are discarded, and to whom this one looks offline. */
    public CompletableFuture<Void> ignore(Collection<String> peers) {
        List<String> copy = List.copyOf(peers);
        return ask(granted -> session.ignored.replace(copy, granted));
    }

    @Override
    protected CompletableFuture<Void> disconnect() {
        return session.close();
    }

    private CompletableFuture<Void> ask(Consumer<CompletableFuture<Void>> start) {
        return attempt(() -> callbacks.call(answer -> {
            RuntimeException ended = session.endedBy;
            if (ended != null) {
                throw ended;
            }
            start.accept(answer);
        }));
    }

    private <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> start) {
        RuntimeException why = session.endedBy == null ? callbacks.overflow() : session.endedBy;
        if (why != null) {
            return CompletableFuture.failedFuture(why);
        }
        try {
            CompletableFuture<T> answer = start.get();
            if (!session.isConnected) {
                callbacks.onLoop(session::dialSoonIfRefused);
            }
            return answer;
        } catch (Refusal refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
    }

    public static final class Builder extends Options<Builder> {
        private final List<URI> urls;
        private @Nullable String id;
        private boolean isHosted;
        private Throttle throttle = Throttle.DEFAULT;
        private PeerListener listener = new PeerListener() {};
        private Duration sendTimeout = Duration.ofSeconds(60);
        private int maxMessageBytes = Limits.DEFAULT.maxMessageBytes();

        private Builder(List<URI> urls) {
            this.urls = urls;
        }

        /** By default the token's {@code sub}. */
        public Builder id(String peer) {
            id = peer;
            return this;
        }

        /** Gives the peer an inbox if it has none, so that it loses nothing while it is away. */
        public Builder hosted() {
            isHosted = true;
            return this;
        }

        public Builder throttle(Throttle mode) {
            throttle = mode;
            return this;
        }

        public Builder listener(PeerListener events) {
            listener = events;
            return this;
        }

        /** How long a send waits out an outage: 60 s unless set. */
        public Builder sendTimeout(Duration limit) {
            sendTimeout = limit;
            return this;
        }

        /** The gateways' {@code shardwire.limits.max-message-size}, if it is not the default. */
        public Builder maxMessageBytes(int bytes) {
            maxMessageBytes = bytes;
            return this;
        }

        /** A client that has yet to {@link PeerClient#start}, so that its handlers and ignore list hold from its login. */
        public PeerClient build() {
            return new PeerClient(this);
        }

        /** Starts connecting, and returns without waiting for a gateway. */
        public PeerClient start() {
            return build().start();
        }

        private ReconnectingSocket.Target gateways() {
            return target("the gateway", () -> urls, "/v1/ws?batch=true");
        }
    }
}
