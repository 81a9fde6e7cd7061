package dev.shardwire.bus.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ByteQuota;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.concurrent.CompletableFuture;

/**
 * Sends each transient message at once or not at all. They have a bound of their own, so that a flood of them leaves room
 * for the publishes that must arrive.
 */
final class TransientPublisher {
    private static final long MAX_BYTES = 16 << 20;
    private static final byte[] HEAD = "\"type\":\"publish\",".getBytes(ISO_8859_1);

    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final ByteQuota quota = new ByteQuota(MAX_BYTES);

    // Touched only on the client's loop.
    private final Unfinished unfinished;
    private final PublishFrames frames;
    private boolean closed;

    TransientPublisher(Callbacks callbacks, ReconnectingSocket socket, Unfinished unfinished, int maxMessageBytes) {
        this.callbacks = callbacks;
        this.socket = socket;
        this.unfinished = unfinished;
        frames = new PublishFrames(maxMessageBytes);
    }

    CompletableFuture<String> publish(Publication publication) {
        int weight = Backlog.weight(publication);
        if (!quota.reserve(weight)) {
            return CompletableFuture.failedFuture(new Refusal(
                    429, "queue-full", "Too many transient messages are unanswered. This one was not sent."));
        }
        return callbacks.call(id -> new Pending(weight, id).send(publication));
    }

    void close() {
        closed = true;
    }

    private final class Pending implements ReconnectingSocket.Answer {
        private final int weight;
        private final CompletableFuture<String> id;

        Pending(int weight, CompletableFuture<String> id) {
            this.weight = weight;
            this.id = id;
        }

        @Override
        public void ok(Frame ok) {
            release();
            id.complete("");
        }

        @Override
        public void refused(Refusal why) {
            fail(why);
        }

        void send(Publication publication) {
            unfinished.begin();
            if (closed) {
                fail(new IllegalStateException("The bus client is closed."));
                return;
            }
            try {
                socket.request(this, HEAD, frames.tail(publication));
            } catch (RuntimeException malformed) {
                fail(malformed);
            }
        }

        private void fail(RuntimeException why) {
            release();
            id.completeExceptionally(why);
        }

        private void release() {
            quota.release(weight);
            unfinished.end();
        }
    }
}
