package dev.shardwire.bus.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a client's publishes, and sends the unanswered ones again on each new socket. The router remembers which
 * numbers it has published, so none is lost, repeated or reordered. On the client's event loop, but for {@link #reserve}.
 */
final class Publisher {
    private static final long MAX_PENDING_BYTES = 32 << 20;
    private static final int OVERHEAD_BYTES = 256;
    /** The most that {@code type}, {@code ref}, {@code seq} and {@code settled} add to a frame. */
    private static final int HEAD_BYTES = 100;

    private static final int SETTLE_EVERY = 32;
    private static final byte[] NOTHING = {};
    private static final byte[] DATA = ",\"data\":".getBytes(ISO_8859_1);

    private final ReconnectingSocket socket;
    private final int maxMessageBytes;
    private final byte[] claim =
            Json.frame("producer", Map.of("id", UUID.randomUUID().toString()));

    /** In order, from the oldest that is unanswered. */
    private final Queue<Pending> pending = new ArrayDeque<>();

    private final AtomicLong pendingBytes = new AtomicLong();
    private long lastSeq;
    private long settledAtSeq;
    private boolean claimed;
    private @Nullable Fields lastFields;
    private byte[] lastFieldsJson = {};

    private record Fields(
            String bus,
            String topic,
            @Nullable Double size,
            @Nullable String within,
            @Nullable String key,
            Publication.@Nullable Stream stream) {}

    Publisher(ReconnectingSocket socket, int maxMessageBytes) {
        this.socket = socket;
        this.maxMessageBytes = maxMessageBytes;
    }

    /** Makes room for a publish, on any thread, so that the bound also covers those on their way to the loop. */
    boolean reserve(Publication publication) {
        if (pendingBytes.getAndAdd(weight(publication)) > MAX_PENDING_BYTES) {
            unreserve(publication);
            return false;
        }
        return true;
    }

    void unreserve(Publication publication) {
        pendingBytes.addAndGet(-weight(publication));
    }

    void publish(Publication publication, long deadlineNanos, CompletableFuture<String> id) {
        Pending publish = new Pending(weight(publication), deadlineNanos, id);
        try {
            publish.tail = encode(publication);
        } catch (RuntimeException malformed) {
            publish.fail(malformed);
            return;
        }
        if (publish.tail.length + HEAD_BYTES > maxMessageBytes) {
            publish.fail(Refusal.tooLarge("The message is over the limit of " + maxMessageBytes + " bytes."));
            return;
        }
        publish.seq = ++lastSeq;
        pending.add(publish);
        send(publish);
    }

    void onOpen() {
        claimed = false;
        unanswered().forEach(this::send);
    }

    /** A publish that an earlier socket took may be in the log, so it waits on: a refusal would say that it is not. */
    void onClientRefused(Refusal why) {
        unanswered().stream().filter(publish -> !publish.wasSent).forEach(publish -> publish.fail(why));
        pending.removeIf(publish -> publish.isAnswered);
    }

    /** @param cause why no router can be reached, if that is known */
    void expire(long nowNanos, @Nullable Refusal cause) {
        while (!pending.isEmpty() && pending.element().deadlineNanos - nowNanos < 0) {
            pending.element().giveUp("No router answered in time.", cause);
        }
    }

    /** Completes when all publishes so far have been answered, one way or the other. */
    CompletableFuture<Boolean> answered() {
        return CompletableFuture.allOf(
                        unanswered().stream().map(publish -> publish.id).toArray(CompletableFuture[]::new))
                .handle((done, failure) -> true);
    }

    void close() {
        unanswered().forEach(publish -> publish.giveUp("The client was closed.", null));
    }

    private List<Pending> unanswered() {
        return pending.stream().filter(publish -> !publish.isAnswered).toList();
    }

    private void send(Pending publish) {
        if (socket.socket() == null) {
            return;
        }
        if (!claimed) {
            claimed = true;
            // The router refuses the publishes behind a failed claim for the same reason, and they are handled there.
            socket.request(claim).whenComplete((ok, failure) -> {
                if (failure instanceof Refusal refusal && !refusal.isUnavailable()) {
                    claimed = false;
                }
            });
        }
        String settled = "";
        if (Math.abs(publish.seq - settledAtSeq) >= SETTLE_EVERY) {
            settledAtSeq = publish.seq;
            settled = "\"settled\":" + (pending.element().seq - 1) + ",";
        }
        String head = "\"type\":\"publish\",\"seq\":" + publish.seq + "," + settled;
        publish.wasSent = true;
        socket.request(publish, head.getBytes(ISO_8859_1), publish.tail);
    }

    private byte[] encode(Publication publication) {
        Fields fields = new Fields(
                publication.bus(),
                publication.topic(),
                publication.size() == 0 ? null : publication.size(),
                publication.within(),
                publication.key(),
                publication.stream());
        if (!fields.equals(lastFields)) {
            lastFieldsJson = Json.bytes(fields);
            lastFields = fields;
        }
        byte[] data = publication.data().checked().bytes();
        int fieldBytes = lastFieldsJson.length - 2;
        return ByteBuffer.allocate(fieldBytes + DATA.length + data.length + 1)
                .put(lastFieldsJson, 1, fieldBytes)
                .put(DATA)
                .put(data)
                .put((byte) '}')
                .array();
    }

    private static int weight(Publication publication) {
        return publication.data().bytes().length + OVERHEAD_BYTES;
    }

    private final class Pending implements ReconnectingSocket.Answer {
        final int weight;
        final long deadlineNanos;
        final CompletableFuture<String> id;
        long seq;
        byte[] tail = NOTHING;
        boolean wasSent;
        boolean isAnswered;

        Pending(int weight, long deadlineNanos, CompletableFuture<String> id) {
            this.weight = weight;
            this.deadlineNanos = deadlineNanos;
            this.id = id;
        }

        @Override
        public void ok(Frame ok) {
            String published = Message.text(ok, "id");
            release();
            id.complete(published);
        }

        @Override
        public void refused(Refusal why) {
            if (why.isUnavailable()) {
                socket.reconnect();
            } else {
                fail(why);
            }
        }

        void giveUp(String why, @Nullable Refusal cause) {
            String outcome = wasSent ? " The message may have been published." : " The message was not sent.";
            fail(Refusal.unavailable(why + outcome + (cause == null ? "" : " " + cause.detail())));
        }

        void fail(RuntimeException why) {
            release();
            id.completeExceptionally(why);
        }

        private void release() {
            if (isAnswered) {
                return;
            }
            isAnswered = true;
            tail = NOTHING;
            pendingBytes.addAndGet(-weight);
            while (!pending.isEmpty() && pending.element().isAnswered) {
                pending.remove();
            }
        }
    }
}
