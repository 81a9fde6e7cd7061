package dev.shardwire.wire.call;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.ByteQuota;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClock;
import dev.shardwire.wire.socket.WireSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a client makes. One waits for a socket and its clock for as long as its timeout allows, is sent at most
 * once, and ends even if the service never answers. On the client's event loop, except for {@link #start}.
 */
public final class Calls {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);

    /** The most that a frame's {@code type}, {@code ref}, {@code timeoutMs} and {@code deadlineMs} take. */
    static final int HEAD_BYTES = 100;

    private static final Duration LONGEST_TIMEOUT = Duration.ofSeconds(60);
    private static final long MAX_BYTES = 16 << 20;

    /** The service's own verdict says more, so it gets this long to arrive. */
    private static final long GRACE_NANOS = SECONDS.toNanos(1);

    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final Unfinished unfinished;
    private final int maxMessageBytes;
    private final BooleanSupplier isReady;
    private final Consumer<Frame> onAnswer;
    private final ByteQuota quota = new ByteQuota(MAX_BYTES);
    private final Set<Pending> unsent = new LinkedHashSet<>();
    private boolean awaitsClock;
    private @Nullable RuntimeException closedBy;

    /**
     * @param isReady whether an open socket may be used yet. Call {@link #onOpen} once it may
     * @param onAnswer sees each of the service's answers, so that the client can leave a replica that keeps failing
     */
    public Calls(
            Callbacks callbacks,
            ReconnectingSocket socket,
            Unfinished unfinished,
            int maxMessageBytes,
            BooleanSupplier isReady,
            Consumer<Frame> onAnswer) {
        this.isReady = isReady;
        this.onAnswer = onAnswer;
        this.callbacks = callbacks;
        this.socket = socket;
        this.unfinished = unfinished;
        this.maxMessageBytes = maxMessageBytes;
    }

    public static void checkTimeout(Duration timeout) {
        if (timeout.compareTo(LONGEST_TIMEOUT) > 0 || timeout.toMillis() < 1) {
            throw new IllegalArgumentException("A call's timeout is from 1 ms to 60 s, not " + timeout + ".");
        }
    }

    /** @param fields a JSON object with the fields of the {@code request}, but for its timeout */
    public CompletableFuture<Reply> start(byte[] fields, Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        Refusal refusal = fields.length + HEAD_BYTES > maxMessageBytes
                ? Refusal.tooLarge("The call is over the limit of " + maxMessageBytes + " bytes.")
                : callbacks.overflow();
        if (refusal != null) {
            return CompletableFuture.failedFuture(refusal);
        }
        byte[] tail = Arrays.copyOfRange(fields, 1, fields.length);
        if (!quota.reserve(weight(tail))) {
            return CompletableFuture.failedFuture(
                    new Refusal(429, "queue-full", "Too many calls are unanswered. Wait for some of them first."));
        }
        return callbacks.call(reply -> new Pending(tail, deadlineNanos, reply).begin());
    }

    public void onOpen() {
        List.copyOf(unsent).forEach(Pending::sendIfConnected);
    }

    public void onClientRefused(Refusal why) {
        List.copyOf(unsent).forEach(call -> call.refused(why));
    }

    /** Those that have a socket go on until it closes. */
    public void close() {
        close(new IllegalStateException("The client is closed."));
    }

    /** @param why fails the calls that are on their way to the loop. The first reason stays */
    public void close(RuntimeException why) {
        closedBy = closedBy != null ? closedBy : why;
        if (!isConnected()) {
            onClientRefused(Refusal.unavailable("The client was closed. The call was not sent."));
        }
    }

    private boolean isConnected() {
        WireSocket open = socket.socket();
        return open != null && open.isOpen() && isReady.getAsBoolean();
    }

    private void sendOnceKnown(ServiceClock clock) {
        if (awaitsClock) {
            return;
        }
        awaitsClock = true;
        clock.whenKnownOrStopped(() -> {
            awaitsClock = false;
            onOpen();
            if (closedBy != null) {
                close();
            }
        });
    }

    private static int weight(byte[] tail) {
        return tail.length + ByteQuota.OVERHEAD_BYTES;
    }

    private final class Pending implements ReconnectingSocket.Answer {
        private final byte[] tail;
        private final long deadlineNanos;
        private final CompletableFuture<Reply> reply;
        private @Nullable Future<?> timer;

        Pending(byte[] tail, long deadlineNanos, CompletableFuture<Reply> reply) {
            this.tail = tail;
            this.deadlineNanos = deadlineNanos;
            this.reply = reply;
        }

        @Override
        public void ok(Frame ok) {
            reply.complete(new Reply(requireNonNullElse(ok.raw("data"), RawJson.NULL), Headers.of(ok)));
            release();
            onAnswer.accept(ok);
        }

        @Override
        public void error(Frame error) {
            fail(error.toRefusal());
            onAnswer.accept(error);
        }

        @Override
        public void refused(Refusal why) {
            fail(why);
        }

        void begin() {
            unfinished.begin();
            if (closedBy != null) {
                fail(closedBy);
                return;
            }
            unsent.add(this);
            sendIfConnected();
            if (unsent.contains(this)) {
                runAt(deadlineNanos, this::giveUpUnsent);
            }
        }

        void sendIfConnected() {
            if (!isConnected()) {
                return;
            }
            // Without a deadline, a service that was frozen would give the call its whole timeout anew.
            ServiceClock clock = socket.clock();
            if (!clock.isKnown()) {
                sendOnceKnown(clock);
                return;
            }
            long leftNanos = deadlineNanos - System.nanoTime();
            if (leftNanos <= 0) {
                fail(new Refusal(504, "timeout", "The call's time was over before it could be sent."));
                return;
            }
            unsent.remove(this);
            runAt(deadlineNanos + GRACE_NANOS, this::giveUpSent);
            long timeoutMs = NANOSECONDS.toMillis(leftNanos - 1) + 1;
            String head = "\"type\":\"request\",\"timeoutMs\":" + timeoutMs + ",\"deadlineMs\":"
                    + clock.deadlineIn(timeoutMs) + ",";
            socket.request(this, head.getBytes(ISO_8859_1), tail);
        }

        private void giveUpUnsent() {
            fail(Refusal.unavailable("The service was not reached within the call's timeout. The call was not sent."));
        }

        /** The socket holds the request until it is answered or closes, so its room stays taken. */
        private void giveUpSent() {
            reply.completeExceptionally(new Refusal(504, "timeout", "No answer came in time. The call may have run."));
        }

        private void runAt(long atNanos, Runnable task) {
            cancelTimer();
            timer = callbacks.loop().schedule(task, atNanos - System.nanoTime(), NANOSECONDS);
        }

        private void fail(RuntimeException why) {
            unsent.remove(this);
            reply.completeExceptionally(why);
            release();
        }

        private void release() {
            cancelTimer();
            quota.release(weight(tail));
            unfinished.end();
        }

        private void cancelTimer() {
            if (timer != null) {
                timer.cancel(false);
            }
        }
    }
}
