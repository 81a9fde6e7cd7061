package dev.shardwire.wire.call;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ByteQuota;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Sends each transient message at once or not at all. They have a bound of their own, so that a flood of them leaves room
 * for the messages that must arrive.
 */
public final class Transients<T> {
    private static final long MAX_BYTES = 16 << 20;

    private final Callbacks callbacks;
    private final ByteQuota quota = new ByteQuota(MAX_BYTES);
    private final T result;

    // Touched only on the client's loop.
    private final Unfinished unfinished;
    private boolean closed;

    /** @param result what the future of each gets, as their answers are bare */
    public Transients(Callbacks callbacks, Unfinished unfinished, T result) {
        this.callbacks = callbacks;
        this.unfinished = unfinished;
        this.result = result;
    }

    /** @param request sends it, on the loop. What it throws fails the message */
    public CompletableFuture<T> send(int weight, Consumer<ReconnectingSocket.Answer> request) {
        if (!quota.reserve(weight)) {
            return CompletableFuture.failedFuture(new Refusal(
                    429, "queue-full", "Too many transient messages are unanswered. This one was not sent."));
        }
        return callbacks.call(answer -> new Pending(weight, answer).send(request));
    }

    public void close() {
        closed = true;
    }

    private final class Pending implements ReconnectingSocket.Answer {
        private final int weight;
        private final CompletableFuture<T> answer;

        Pending(int weight, CompletableFuture<T> answer) {
            this.weight = weight;
            this.answer = answer;
        }

        @Override
        public void ok(Frame ok) {
            release();
            answer.complete(result);
        }

        @Override
        public void refused(Refusal why) {
            fail(why);
        }

        void send(Consumer<ReconnectingSocket.Answer> request) {
            unfinished.begin();
            if (closed) {
                fail(new IllegalStateException("The client is closed."));
                return;
            }
            try {
                request.accept(this);
            } catch (RuntimeException malformed) {
                fail(malformed);
            }
        }

        private void fail(RuntimeException why) {
            release();
            answer.completeExceptionally(why);
        }

        private void release() {
            quota.release(weight);
            unfinished.end();
        }
    }
}
