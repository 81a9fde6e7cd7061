package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.Json;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket to whichever replica of a service answers. It tries each replica at once, then with jittered backoff.
 * Call it only on its event loop, where all its callbacks run too. It queues nothing while disconnected: what to send
 * again is the protocol's business.
 */
public final class ReconnectingSocket {
    private static final Logger log = LoggerFactory.getLogger(ReconnectingSocket.class);
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long MAX_BACKOFF_MILLIS = 2_000;
    private static final long TOKEN_CHECK_MILLIS = 1_000;

    /**
     * @param service what log lines call the other end
     * @param urls the replicas' base URLs, asked for before each attempt; may be empty for a while
     * @param path such as {@code /v1/ws?batch=true}
     * @param token asked for about once a second, so it must not block; a new value renews the open socket
     */
    public record Target(
            String service,
            Supplier<List<URI>> urls,
            String path,
            Supplier<@Nullable String> token,
            Duration silence) {}

    public interface Listener {
        void onOpen();

        /** Any frame but the answer to a {@link #request}. */
        void onFrame(Frame frame);

        /** An open socket closed. Its unanswered requests fail as {@code unavailable} right after this. */
        void onClose(CloseReason reason);
    }

    private final EventLoop loop;
    private final Target target;
    private final Listener listener;
    private Map<Long, CompletableFuture<Frame>> unanswered = new LinkedHashMap<>();
    private @Nullable Attempt current;
    private long lastRef;
    /** Starts anywhere, so that clients spread over the replicas. */
    private int turn = ThreadLocalRandom.current().nextInt(1 << 16);

    private int failures;
    private boolean outageLogged;
    private boolean closed;

    public ReconnectingSocket(EventLoop loop, Target target, Listener listener) {
        this.loop = loop;
        this.target = target;
        this.listener = listener;
    }

    /** Any thread may call this. */
    public void start() {
        loop.execute(this::dial);
    }

    /** The open socket, if there is one. */
    public @Nullable WireSocket socket() {
        return current == null ? null : current.socket;
    }

    /** The base URL of the replica at the other end, if there is one. */
    public @Nullable URI url() {
        return current == null ? null : current.url;
    }

    /** False if no socket is open. */
    public boolean send(byte[] frame) {
        return current != null && current.socket.send(frame);
    }

    /** Sends a frame with a {@code ref} added. The future gets its {@code ok}, or fails with a {@link Refusal}. */
    public CompletableFuture<Frame> request(byte[] frame) {
        long ref = ++lastRef;
        if (!send(Json.merge(("{\"ref\":" + ref + "}").getBytes(UTF_8), frame))) {
            return CompletableFuture.failedFuture(Refusal.unavailable("Not connected to " + target.service + "."));
        }
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        unanswered.put(ref, answer);
        return answer;
    }

    /** Leaves this replica for the next. */
    public void reconnect() {
        if (current != null) {
            current.socket.close(CloseReason.RECONNECTING);
        }
    }

    /** Closes for good, with 1000. The future completes when the connection is gone. */
    public CompletableFuture<Void> close() {
        return close(CloseReason.NORMAL);
    }

    public CompletableFuture<Void> close(CloseReason reason) {
        closed = true;
        if (current == null) {
            return CompletableFuture.completedFuture(null);
        }
        current.socket.close(reason);
        return current.socket.closed();
    }

    private void dial() {
        if (closed) {
            return;
        }
        List<URI> urls = target.urls.get();
        if (urls.isEmpty()) {
            loop.schedule(this::dial, FIRST_BACKOFF_MILLIS, MILLISECONDS);
            return;
        }
        URI url = urls.get(Math.floorMod(turn++, urls.size()));
        CompletableFuture.completedFuture(url)
                // Inside the chain, so that a token supplier that throws costs one attempt and not the client.
                .thenCompose(base -> open(base, target.token.get()))
                .whenComplete((attempt, failure) -> {
                    if (failure == null) {
                        attempt.begin();
                    } else {
                        onDialFailed(url, failure, urls.size());
                    }
                });
    }

    private CompletableFuture<Attempt> open(URI url, @Nullable String token) {
        CompletableFuture<Attempt> attempt = new CompletableFuture<>();
        return Dialer.open(loop, url, target.path, token, SocketSettings.forClient(target.silence), socket -> {
                    Attempt opened = new Attempt(socket, url, token);
                    attempt.complete(opened);
                    return opened;
                })
                .thenCompose(socket -> attempt);
    }

    private void onDialFailed(URI url, Throwable failure, int replicas) {
        // One replica that refuses is a rolling restart; all of them, twice, is an outage.
        if (!outageLogged && failures >= 2 * replicas) {
            outageLogged = true;
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            log.warn("Cannot reach {} at {}, and will keep trying: {}", target.service, url, cause.getMessage());
        }
        redial(replicas);
    }

    private void redial(int replicas) {
        int round = failures++ - replicas;
        long ceiling = round < 0 ? 0 : Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(round, 8));
        // A whole round over the replicas fits in the ceiling, so dead ones do not slow the way to a live one.
        long delay = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1) / Math.max(1, replicas);
        loop.schedule(this::dial, delay, MILLISECONDS);
    }

    private final class Attempt implements WireSocket.Listener {
        private final WireSocket socket;
        private final URI url;
        private final long openedAtNanos = System.nanoTime();
        private @Nullable String token;
        private @Nullable Future<?> tokenChecks;

        Attempt(WireSocket socket, URI url, @Nullable String token) {
            this.socket = socket;
            this.url = url;
            this.token = token;
        }

        void begin() {
            if (closed) {
                socket.close(CloseReason.NORMAL);
                return;
            }
            if (outageLogged) {
                outageLogged = false;
                log.info("Reached {} at {}", target.service, url);
            }
            current = this;
            if (token != null) {
                tokenChecks = loop.scheduleWithFixedDelay(
                        this::renewToken, TOKEN_CHECK_MILLIS, TOKEN_CHECK_MILLIS, MILLISECONDS);
            }
            listener.onOpen();
        }

        @Override
        public void onText(byte[] text) {
            for (Frame frame : Frames.trusted(text).list()) {
                long ref = frame.integer("ref", 0);
                CompletableFuture<Frame> answer = ref == 0 ? null : unanswered.remove(ref);
                if (answer == null) {
                    listener.onFrame(frame);
                } else if (frame.type().equals("error")) {
                    answer.completeExceptionally(frame.toRefusal());
                } else {
                    answer.complete(frame);
                }
            }
        }

        @Override
        public void onBinary(byte[] frame) {
            // No JSON socket carries these.
        }

        @Override
        public void onClose(CloseReason reason) {
            if (current != this) {
                return;
            }
            current = null;
            if (tokenChecks != null) {
                tokenChecks.cancel(false);
            }
            // A replica that accepts and then closes at once must not be dialled in a tight loop.
            if (System.nanoTime() - openedAtNanos > MILLISECONDS.toNanos(MAX_BACKOFF_MILLIS)) {
                failures = 0;
            }
            Map<Long, CompletableFuture<Frame>> lost = unanswered;
            unanswered = new LinkedHashMap<>();
            redial(target.urls.get().size());
            listener.onClose(reason);
            Refusal unknown = Refusal.unavailable(
                    "The socket to %s closed (%s) before the answer came.".formatted(target.service, reason.reason()));
            lost.values().forEach(answer -> answer.completeExceptionally(unknown));
        }

        private void renewToken() {
            String latest;
            try {
                latest = target.token.get();
            } catch (RuntimeException e) {
                // Thrown, it would end these checks. If it lasts, the next dial reports it.
                return;
            }
            if (latest != null && !latest.equals(token)) {
                token = latest;
                // A token that this socket may not renew with can still open a new one.
                request(Json.frame("auth", Map.of("token", latest))).whenComplete((ok, refused) -> {
                    if (refused != null) {
                        socket.close(CloseReason.RECONNECTING);
                    }
                });
            }
        }
    }
}
