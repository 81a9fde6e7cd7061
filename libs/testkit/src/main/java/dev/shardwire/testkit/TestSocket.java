package dev.shardwire.testkit;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A WebSocket from {@link Http#socket}. Frames, with arrays taken apart, wait in order of arrival; each {@code await}
 * takes the first that matches and leaves the others.
 */
public final class TestSocket implements AutoCloseable {
    /** How a socket ended. Code 1006 means that the connection broke with no close frame. */
    public record Close(int code, String reason) {}

    /** The server answered the handshake with something other than an upgrade. */
    public static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Reply reply;

        private Refused(Reply reply) {
            super(reply.status() + " " + reply.body());
            this.reply = reply;
        }

        public Reply reply() {
            return reply;
        }
    }

    private final Mailbox<JsonNode> frames = new Mailbox<>();
    private final Mailbox<byte[]> binaries = new Mailbox<>();
    private final List<String> texts = new ArrayList<>();
    private final CompletableFuture<Close> closed = new CompletableFuture<>();
    private final AtomicInteger refs = new AtomicInteger();
    private final WebSocket socket;
    private volatile boolean reading = true;

    private TestSocket(WebSocket.Builder builder, URI uri) {
        socket = finish(builder.buildAsync(uri, new Receiver()));
    }

    static TestSocket open(WebSocket.Builder builder, URI uri) {
        return new TestSocket(builder, uri);
    }

    /** Sends JSON text as it is, or anything else serialized. */
    public synchronized TestSocket send(Object frame) {
        finish(socket.sendText(TestJson.text(frame), true));
        return this;
    }

    public synchronized TestSocket sendBinary(byte[] frame) {
        finish(socket.sendBinary(ByteBuffer.wrap(frame), true));
        return this;
    }

    /** Sends a frame under a new {@code ref}, and returns the {@code ok} or {@code error} that answers it. */
    public JsonNode request(Object frame) {
        String ref = "request-" + refs.incrementAndGet();
        String text = TestJson.text(frame).strip();
        // Spliced in, because writing the frame anew would change how its numbers are spelt.
        send("{\"ref\":\"" + ref + "\"," + text.substring(1));
        return awaitRef(ref);
    }

    /** Like {@link #request}, but any answer other than {@code ok} fails the test. */
    public JsonNode ok(Object frame) {
        JsonNode answer = request(frame);
        if (!isOfType(answer, "ok")) {
            throw new AssertionError(frame + " was answered with " + answer);
        }
        return answer;
    }

    public JsonNode next() {
        return await(frame -> true);
    }

    public JsonNode await(String type) {
        return frames.take("'" + type + "' frame", frame -> isOfType(frame, type), Wait.PATIENCE);
    }

    public List<JsonNode> await(String type, int count) {
        return Stream.generate(() -> await(type)).limit(count).toList();
    }

    public JsonNode await(Predicate<JsonNode> matches) {
        return frames.take("such frame", matches, Wait.PATIENCE);
    }

    public JsonNode awaitRef(Object ref) {
        return frames.take(
                "answer to " + ref, frame -> frame.path("ref").asString("").equals(ref.toString()), Wait.PATIENCE);
    }

    public byte[] awaitBinary() {
        return binaries.take("binary frame", frame -> true, Wait.PATIENCE);
    }

    /** The first frame of this type, if one comes in time and before the socket ends. */
    public Optional<JsonNode> poll(String type, Duration patience) {
        return frames.poll(frame -> isOfType(frame, type), patience);
    }

    /** Takes the frames that have arrived, without waiting. */
    public List<JsonNode> drain() {
        return frames.drain();
    }

    public List<byte[]> drainBinary() {
        return binaries.drain();
    }

    /** Every text frame received so far, taken or not, exactly as it came. */
    public List<String> texts() {
        synchronized (texts) {
            return List.copyOf(texts);
        }
    }

    /** Stops after at most one more frame, so that the server's buffers fill and its pings go unanswered. */
    public void stopReading() {
        reading = false;
    }

    public void resumeReading() {
        reading = true;
        socket.request(1);
    }

    public boolean isOpen() {
        return !closed.isDone();
    }

    public Close awaitClose() {
        Wait.until("the socket to close", closed::isDone);
        return closed.join();
    }

    /** Sends a close frame and waits for the server's. */
    public Close close(int code) {
        synchronized (this) {
            finish(socket.sendClose(code, ""));
        }
        return awaitClose();
    }

    /** Drops the connection with no close frame. */
    public void abort() {
        socket.abort();
        end(new Close(1006, "aborted"));
    }

    /** Closes with 1000 if the server still answers, and drops the connection. */
    @Override
    public void close() {
        if (isOpen() && reading) {
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "");
            closed.completeOnTimeout(new Close(1006, "unanswered"), 1, TimeUnit.SECONDS)
                    .join();
        }
        abort();
    }

    private void end(Close close) {
        closed.complete(close);
        frames.end(close.toString());
        binaries.end(close.toString());
    }

    private static boolean isOfType(JsonNode frame, String type) {
        return frame.path("type").asString("").equals(type);
    }

    private static WebSocket finish(CompletableFuture<WebSocket> step) {
        return Unchecked.get(() -> {
            try {
                return step.get(Wait.PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            } catch (ExecutionException e) {
                if (e.getCause() instanceof WebSocketHandshakeException refusal) {
                    var response = refusal.getResponse();
                    throw new Refused(Reply.of(response, Objects.toString(response.body(), "")));
                }
                throw new IOException(e.getCause());
            }
        });
    }

    private final class Receiver implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();
        private final ByteArrayOutputStream binary = new ByteArrayOutputStream();

        @Override
        public @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                String whole = text.toString();
                text.setLength(0);
                synchronized (texts) {
                    texts.add(whole);
                }
                JsonNode json = TestJson.parse(whole);
                (json.isArray() ? json.valueStream() : Stream.of(json)).forEach(frames::add);
            }
            return readOn(from);
        }

        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer part, boolean last) {
            byte[] bytes = new byte[part.remaining()];
            part.get(bytes);
            binary.writeBytes(bytes);
            if (last) {
                binaries.add(binary.toByteArray());
                binary.reset();
            }
            return readOn(from);
        }

        @Override
        public @Nullable CompletionStage<?> onPing(WebSocket from, ByteBuffer message) {
            return readOn(from);
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket from, int code, String reason) {
            end(new Close(code, reason));
            return null;
        }

        @Override
        public void onError(WebSocket from, Throwable error) {
            end(new Close(1006, error.toString()));
        }

        private @Nullable CompletionStage<?> readOn(WebSocket from) {
            if (reading) {
                from.request(1);
            }
            return null;
        }
    }
}
