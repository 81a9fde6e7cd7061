package dev.shardwire.wire.call;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.callback.HandlerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the handlers of the calls that a client gets, and replies with what they return or throw. None starts once its
 * caller may have been told that the call is over. On the client's event loop.
 */
public final class Replies {
    private static final Logger log = LoggerFactory.getLogger(Replies.class);

    private static final Failure CLOSED = new Failure("unavailable", "The responder is closing. The call did not run.");
    private static final Failure FULL = new Failure("queue-full", "The responder is too busy. The call did not run.");

    /** A caller may repeat a call that fails with one of these, so a handler that has run cannot use them. */
    private static final List<String> NOT_RUN_CODES = List.of(CLOSED.code, FULL.code);

    /** The caller may be a player, so an exception's own text stays in the log. */
    private static final Failure INTERNAL = new Failure("internal", "The responder failed. Its log has the cause.");

    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final Unfinished unfinished;
    private final int maxMessageBytes;

    public interface Handler {
        /** @return a value for {@link RawJson#of}, a {@link Reply}, or a future or {@code Mono} of either */
        @Nullable
        Object handle(Duration expiresIn) throws Exception;
    }

    private record Failure(String code, String detail) {}

    private record Succeeded(
            String type, RawJson id, @Nullable Map<String, String> headers) {}

    private record Failed(RawJson id, Failure error) {}

    public Replies(Callbacks callbacks, ReconnectingSocket socket, Unfinished unfinished, int maxMessageBytes) {
        this.callbacks = callbacks;
        this.socket = socket;
        this.unfinished = unfinished;
        this.maxMessageBytes = maxMessageBytes;
    }

    /** The socket's clock must have been asked for before the service could send this request. */
    public void onRequest(Frame request, HandlerQueue queue, Handler handler) {
        Received call = new Received(request, handler);
        unfinished.begin();
        if (!queue.offer(request.sizeBytes(), call)) {
            call.send(call.failed(FULL));
        }
    }

    /** For a request that was on its way when its responder left, so that the caller need not wait for the timeout. */
    public void decline(Frame request) {
        socket.request(Json.frame("reply", new Failed(idOf(request), CLOSED)));
    }

    private static RawJson idOf(Frame request) {
        return requireNonNull(request.raw("id"), "id");
    }

    private static Failure failureOf(Throwable thrown) {
        boolean isWrapper = thrown instanceof CompletionException || thrown instanceof ExecutionException;
        Throwable cause = thrown.getCause();
        if (isWrapper && cause != null) {
            return failureOf(cause);
        }
        if (thrown instanceof Refusal refusal) {
            Failure failure = refusal instanceof ResponderError own
                    ? new Failure(own.errorCode(), own.errorDetail())
                    : new Failure(refusal.code(), refusal.detail());
            if (!NOT_RUN_CODES.contains(failure.code)) {
                return failure;
            }
        }
        log.error("A call's handler failed", thrown);
        return INTERNAL;
    }

    private final class Received implements HandlerQueue.Task {
        private final ServiceClock clock = socket.clock();
        private final RawJson id;
        private final long deadlineMs;
        private final Handler handler;

        Received(Frame request, Handler handler) {
            id = idOf(request);
            deadlineMs = request.integer("deadlineMs", 0);
            this.handler = handler;
        }

        @Override
        public boolean hasExpired() {
            return clock.millisUntil(deadlineMs) == 0;
        }

        @Override
        public @Nullable Object run() throws Exception {
            return handler.handle(Duration.ofMillis(clock.millisUntil(deadlineMs)));
        }

        @Override
        public void onDone(@Nullable Object value, @Nullable Throwable thrown) {
            byte[] reply = thrown == null ? succeeded(value) : failed(failureOf(thrown));
            callbacks.onLoop(() -> send(reply));
        }

        @Override
        public void onSkipped() {
            callbacks.onLoop(hasExpired() ? unfinished::end : () -> send(failed(CLOSED)));
        }

        byte[] failed(Failure failure) {
            return Json.frame("reply", new Failed(id, failure));
        }

        void send(byte[] reply) {
            // Only the socket that was asked may reply.
            if (clock.isStopped()) {
                unfinished.end();
            } else if (reply.length + Calls.HEAD_BYTES > maxMessageBytes) {
                onAnswer(Refusal.tooLarge("The reply is over the limit of " + maxMessageBytes + " bytes."));
            } else {
                socket.request(reply).whenComplete((ok, failure) -> onAnswer(failure));
            }
        }

        private byte[] succeeded(@Nullable Object value) {
            try {
                Reply reply = value instanceof Reply whole ? whole : new Reply(dataOf(value), Map.of());
                return Json.withData(
                        Json.bytes(new Succeeded("reply", id, Headers.field(reply.headers()))), reply.data());
            } catch (RuntimeException | StackOverflowError unwritable) {
                return failed(failureOf(unwritable));
            }
        }

        private static RawJson dataOf(@Nullable Object value) {
            if (value == null) {
                return RawJson.NULL;
            }
            return value instanceof RawJson raw ? raw : RawJson.of(value);
        }

        private void onAnswer(@Nullable Throwable failure) {
            if (failure != null
                    && Futures.causeOf(failure) instanceof Refusal why
                    && (why.status() == 400 || why.status() == 413)
                    && !clock.isStopped()) {
                log.error("A reply was refused: {}", why.getMessage());
                socket.request(failed(new Failure(why.code(), "The call ran, but its reply was refused.")));
            }
            unfinished.end();
        }
    }
}
