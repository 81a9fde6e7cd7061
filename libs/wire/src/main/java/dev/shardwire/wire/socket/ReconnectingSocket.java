package dev.shardwire.wire.socket;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.Run;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket to whichever replica of a service answers. Call it only on its event loop, where its listener and
 * the answers run too. It queues nothing while disconnected: what to send again is the protocol's business.
 */
public final class ReconnectingSocket {
    private static final Logger log = LoggerFactory.getLogger(ReconnectingSocket.class);
    private static final long ONE_AT_A_TIME_MILLIS = 5_000;

    /** No service takes as much, and much more would close the socket before any of it had left. */
    public static final int MAX_REQUEST_BYTES = 32 << 20;

    private static final byte[] NO_HEAD = {};

    /**
     * @param service what log lines call the other end
     * @param urls the replicas' base URLs, asked for before each attempt. It may be empty for a while, or throw the
     *     {@link Refusal} that says why there will be none
     * @param path such as {@code /v1/ws?batch=true}
     * @param token asked for about once a second; a new value renews the open socket
     */
    public record Target(
            String service,
            Supplier<List<URI>> urls,
            String path,
            Supplier<@Nullable String> token,
            Duration silence) {}

    public interface Listener {
        /** The path of the next attempt, for a protocol whose handshake carries state. */
        default String pathFrom(String targetsPath) {
            return targetsPath;
        }

        void onOpen();

        /** Any frame but the answer to a {@link #request}. */
        void onFrame(Frame frame);

        /** Several such frames, from a service that sends them so. */
        default void onRun(Frame head, Run run) {}

        /** An {@code error} that names no request. False if the protocol has none such, so that a text was dropped. */
        default boolean onError(Frame error) {
            return false;
        }

        /** An open socket closed. Its unanswered requests fail as {@code unavailable} right after this. */
        void onClose(CloseReason reason);

        /**
         * Each replica was tried in vain. Dialling goes on.
         *
         * @param why {@code unavailable} for what may pass by itself, and else the refusal of this client
         */
        default void onUnreachable(Refusal why) {}
    }

    /** Exactly one of these is called for each request, unless it is a run. */
    public interface Answer {
        void ok(Frame ok);

        void refused(Refusal why);

        /** The service's own refusal, which may have further fields. */
        default void error(Frame error) {
            refused(error.toRefusal());
        }

        /** Asked before each answer is passed on. A run may be answered in parts. */
        default boolean endsWith(Frame answer) {
            return true;
        }
    }

    private final EventLoop loop;
    private final Tokens tokens;
    private final Target target;
    private final Listener listener;
    private final Dialing dialing;
    private @Nullable OpenSocket current;

    /** The last socket had a text dropped, and the next must find out whose it was. */
    private boolean seekingFault;

    private boolean closed;
    private @Nullable Runnable heldBack;
    private boolean isReleaseDue;

    /** Asks for the token on the loop, so its supplier must not block. */
    public ReconnectingSocket(EventLoop loop, Target target, Listener listener) {
        this(new Callbacks(loop, /* onLoop= */ true), target, listener);
    }

    public ReconnectingSocket(Callbacks callbacks, Target target, Listener listener) {
        this.loop = callbacks.loop();
        this.target = target;
        this.listener = listener;
        tokens = tokensOf(callbacks, target);
        dialing = new Dialing(loop, target, tokens, new Opener());
    }

    /** Any thread may call this. */
    public void start() {
        loop.execute(dialing::dial);
    }

    /** The open socket, if there is one. */
    public @Nullable WireSocket socket() {
        return current == null ? null : current.socket;
    }

    /** The base URL of the replica at the other end, if there is one. */
    public @Nullable URI url() {
        return current == null ? null : current.url;
    }

    /**
     * The clock of the open socket's replica, which is followed by pings from the first such call on. The service answers
     * the first ping before any request that is sent after this call.
     */
    public ServiceClock clock() {
        OpenSocket open = requireNonNull(current, "an open socket");
        ServiceClock clock = open.clock;
        if (clock == null) {
            clock = new ServiceClock(System::nanoTime, System::currentTimeMillis);
            open.clock = clock;
            new ClockPings(loop, this, clock).ping();
        }
        return clock;
    }

    /** Sends a frame with a {@code ref} added. The future gets its {@code ok}, or fails with a {@link Refusal}. */
    public CompletableFuture<Frame> request(byte[] frame) {
        FutureAnswer answer = new FutureAnswer(new CompletableFuture<>());
        request(answer, frame);
        return answer.future;
    }

    public void request(Answer answer, byte[] frame) {
        request(answer, NO_HEAD, Arrays.copyOfRange(frame, 1, frame.length));
    }

    /** For hot paths. The two parts together are a frame without its opening brace. */
    public void request(Answer answer, byte[] head, byte[] tail) {
        request(answer, head, tail, /* isRun= */ false);
    }

    /** The most bytes that a {@link Run} to the open socket's service may have; 0 if it takes none. */
    public int maxRunBytes() {
        return current == null ? 0 : current.maxRunBytes;
    }

    /** @param head a JSON object without its opening brace */
    public void requestRun(Answer answer, byte[] head, byte[] body) {
        request(answer, head, body, /* isRun= */ true);
    }

    /**
     * For a sender that gathers requests to send them together. It is told to send them after the loop's present work, or
     * sooner if any other request would overtake them.
     */
    public void holdBack(Runnable send) {
        heldBack = send;
        if (!isReleaseDue) {
            isReleaseDue = true;
            loop.execute(() -> {
                isReleaseDue = false;
                sendHeldBack();
            });
        }
    }

    /** Leaves this replica for the next. */
    public void reconnect() {
        if (current != null) {
            current.socket.close(CloseReason.RECONNECTING);
        }
    }

    /** Cuts any backoff short, because a caller waits to hear whether this client is still refused. */
    public void dialSoon() {
        dialing.hurry();
    }

    /** Closes for good, with 1000. The future completes when the connection is gone. */
    public CompletableFuture<Void> close() {
        sendHeldBack();
        closed = true;
        dialing.stop();
        if (current == null) {
            return CompletableFuture.completedFuture(null);
        }
        current.socket.close(CloseReason.NORMAL);
        return current.socket.closed();
    }

    static Tokens tokensOf(Callbacks callbacks, Target target) {
        return new Tokens(callbacks.loop(), () -> callbacks.<@Nullable String>ask(target.token));
    }

    Target target() {
        return target;
    }

    Tokens tokens() {
        return tokens;
    }

    private void request(Answer answer, byte[] head, byte[] tail, boolean isRun) {
        sendHeldBack();
        if (tail.length > MAX_REQUEST_BYTES) {
            answer.refused(tooLarge());
        } else if (current == null) {
            answer.refused(Refusal.unavailable("Not connected to " + target.service + "."));
        } else {
            current.requests.add(answer, head, tail, isRun);
        }
    }

    private void sendHeldBack() {
        // Sending may end a request, whose callback may gather the next.
        for (Runnable send = heldBack; send != null; send = heldBack) {
            heldBack = null;
            send.run();
        }
    }

    private Refusal tooLarge() {
        return Refusal.tooLarge("The request is far over the limit of " + target.service + ". Send less at a time.");
    }

    private record FutureAnswer(CompletableFuture<Frame> future) implements Answer {
        @Override
        public void ok(Frame ok) {
            future.complete(ok);
        }

        @Override
        public void refused(Refusal why) {
            future.completeExceptionally(why);
        }
    }

    private final class Opener implements Dialing.Owner {
        @Override
        public CompletableFuture<Void> open(URI url, @Nullable String token) {
            return Dialer.open(loop, url, listener.pathFrom(target.path), token, SocketSettings.CLIENT_MAX_BYTES)
                    .thenAccept(upgraded -> new OpenSocket(upgraded, url).begin(token));
        }

        @Override
        public void onUnreachable(Refusal why) {
            listener.onUnreachable(why);
        }
    }

    private final class OpenSocket implements WireSocket.Listener {
        private final WireSocket socket;
        private final URI url;
        private final Requests requests;
        private final int maxRunBytes;
        private final long openedAtNanos = System.nanoTime();
        private @Nullable ServiceClock clock;

        OpenSocket(Handshake.Upgraded upgraded, URI url) {
            this.url = url;
            maxRunBytes = upgraded.takesRuns() ? upgraded.maxBytes() : 0;
            SocketSettings settings = SocketSettings.forClient(upgraded.maxBytes(), target.silence);
            socket = WireSocket.attach(upgraded.connection(), settings, attached -> this);
            requests = new Requests(socket, seekingFault);
        }

        void begin(@Nullable String token) {
            if (closed) {
                socket.close(CloseReason.NORMAL);
                return;
            }
            dialing.onOpened(url);
            current = this;
            if (seekingFault) {
                seekingFault = false;
                loop.schedule(requests::sendFreely, ONE_AT_A_TIME_MILLIS, MILLISECONDS);
            }
            if (token != null) {
                tokens.watch(token, () -> current == this, this::renew);
            }
            try {
                listener.onOpen();
            } catch (RuntimeException | Error e) {
                log.error("Leaving {} after an unexpected failure", target.service, e);
                socket.close(CloseReason.INTERNAL_ERROR);
            }
        }

        @Override
        public void onText(byte[] text) {
            for (Frame frame : Frames.trusted(text).list()) {
                long ref = frame.integer("ref", 0);
                if (ref != 0 && requests.onAnswer(ref, frame)) {
                    continue;
                }
                if (ref == 0 && frame.type().equals("error") && !frame.has("sub")) {
                    if (!listener.onError(frame)) {
                        onErrorOfNoRequest(frame.toRefusal());
                    }
                } else {
                    listener.onFrame(frame);
                }
            }
        }

        @Override
        public void onBinary(byte[] frame) {
            Run run = new Run(frame);
            listener.onRun(Frames.trusted(run.head()).single(), run);
        }

        @Override
        public void onClose(CloseReason reason) {
            if (current != this) {
                return;
            }
            sendHeldBack();
            current = null;
            if (clock != null) {
                clock.stop();
            }
            dialing.redial(System.nanoTime() - openedAtNanos > MILLISECONDS.toNanos(Dialing.MAX_BACKOFF_MILLIS));
            try {
                if (reason.code() == CloseReason.TOO_LARGE.code()) {
                    seekingFault = !requests.onTextDropped(tooLarge());
                }
                listener.onClose(reason);
            } finally {
                requests.failAll(Refusal.unavailable("The socket to %s closed (%s) before the answer came."
                        .formatted(target.service, reason.reason())));
            }
        }

        /** The requests of a dropped text would otherwise never be answered. */
        private void onErrorOfNoRequest(Refusal why) {
            boolean textWasDropped = why.status() == 400 || why.status() == 413;
            if (!textWasDropped || !requests.onTextDropped(why)) {
                log.warn("Reconnecting to {}, which said: {}", target.service, why.getMessage());
                seekingFault = textWasDropped;
                socket.close(CloseReason.RECONNECTING);
            }
        }

        private void renew(String latest) {
            // A token that this socket may not renew with can still open a new one.
            request(Json.frame("auth", Map.of("token", latest))).whenComplete((ok, refused) -> {
                if (refused != null) {
                    socket.close(CloseReason.RECONNECTING);
                }
            });
        }
    }
}
