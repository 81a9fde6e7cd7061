package dev.shardwire.wire.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.callback.Callbacks;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the client of every service has: an event loop, the options of its socket, and the way it closes. */
public abstract class ServiceClient implements AutoCloseable {
    protected final Callbacks callbacks;
    protected final boolean waitOutRefusals;
    protected final Duration restTimeout;
    private final Duration closeWait;
    private boolean closed;

    /** @param closeWait how long {@link #close} waits for the connection to go */
    protected ServiceClient(Options<?> options, Duration closeWait) {
        callbacks = new Callbacks(options.loop == null ? Dialer.sharedLoop() : options.loop, options.callbacksOnLoop);
        waitOutRefusals = options.waitOutRefusals;
        restTimeout = options.restTimeout;
        this.closeWait = closeWait;
    }

    public final EventLoop loop() {
        return callbacks.loop();
    }

    /** Listeners are not called again. The future completes when the connection is gone. */
    public final CompletableFuture<Void> closeAsync() {
        callbacks.listeners().close();
        return callbacks.copy(disconnectOnLoop());
    }

    /** As {@link #closeAsync}, and waits for up to 4 s unless it is called on the client's event loop. */
    @Override
    public final void close() {
        callbacks.listeners().close();
        if (loop().isShuttingDown()) {
            return;
        }
        CompletableFuture<Void> gone = disconnectOnLoop();
        if (!loop().inEventLoop()) {
            callbacks.listeners().awaitReturn();
            gone.completeOnTimeout(null, closeWait.toMillis(), MILLISECONDS).join();
        }
    }

    /** Ends every call, and then the connection. It runs on the loop, once for each call to close. */
    protected abstract CompletableFuture<Void> disconnect();

    /** Ask it on the loop. */
    protected final boolean isClosed() {
        return closed;
    }

    /** A copy of the URLs that a user gave, which must be those of at least one replica. */
    protected static List<URI> checked(List<URI> urls, String example) {
        if (urls.isEmpty() || urls.stream().anyMatch(url -> url.getScheme() == null || url.getRawAuthority() == null)) {
            throw new IllegalArgumentException("Give one or more URLs such as " + example + ", not " + urls + ".");
        }
        return List.copyOf(urls);
    }

    private CompletableFuture<Void> disconnectOnLoop() {
        loop().execute(() -> closed = true);
        return CompletableFuture.supplyAsync(this::disconnect, loop()).thenCompose(gone -> gone);
    }

    /** The options that every client's builder has. {@code B} is that builder, so that calls chain in any order. */
    public abstract static class Options<B extends Options<B>> {
        private Supplier<@Nullable String> token = () -> null;
        private @Nullable EventLoop loop;
        private boolean callbacksOnLoop;
        private boolean waitOutRefusals;
        private Duration silence = Duration.ofSeconds(5);
        private Duration restTimeout = Duration.ofSeconds(30);

        /** The bearer token, or null for none. It is asked for about once a second. */
        public final B token(Supplier<@Nullable String> supplier) {
            token = supplier;
            return self();
        }

        /** Runs the client's socket and state on this loop. */
        public final B loop(EventLoop eventLoop) {
            loop = eventLoop;
            return self();
        }

        /**
         * Runs listeners, the futures' callbacks and the token supplier directly on the client's loop. That is for a
         * program whose own state lives there; none of them may then block.
         */
        public final B callbacksOnLoop() {
            callbacksOnLoop = true;
            return self();
        }

        /**
         * Treats a refused token as an outage, whose cause is only logged. That is for a server, which must not pass the
         * refusal of its own token on to its callers.
         */
        public final B waitOutRefusals() {
            waitOutRefusals = true;
            return self();
        }

        /**
         * How long a replica may stay silent before the client leaves it. The default, 5 s, is half of a service's own
         * patience, so the client is back before it is given up.
         */
        public final B silence(Duration limit) {
            silence = limit;
            return self();
        }

        /** How long one of the user's REST calls is tried before it fails as {@code unavailable}: 30 s unless set. */
        public final B restTimeout(Duration limit) {
            if (limit.isNegative() || limit.isZero()) {
                throw new IllegalArgumentException("The REST timeout must be above 0, not " + limit);
            }
            restTimeout = limit;
            return self();
        }

        protected final ReconnectingSocket.Target target(String service, Supplier<List<URI>> urls, String path) {
            return new ReconnectingSocket.Target(service, urls, path, token, silence);
        }

        @SuppressWarnings("unchecked")
        private B self() {
            return (B) this;
        }
    }
}
