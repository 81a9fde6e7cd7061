package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.JsonStrings;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One partition's deliveries to a socket. They are handed over a log entry at a time, so its event loop writes them together. */
final class SocketOutlet implements Outlet {
    private static final MessageJson NOTHING_SHARED = new MessageJson(new byte[0]);

    private final WireSocket socket;
    private final BiConsumer<Refusal, Object> sendError;
    private final Executor loop;
    private final JsonEncoder encoder;
    private final long fullAtBytes;
    private final ReaderMemory memory;
    private final boolean takesRuns;
    private final Staged staged;

    private @Nullable Cursor lastCursor;
    private MessageJson cursorJson = NOTHING_SHARED;

    private record Head(String sub, String bus) {}

    private record Place(String sub, String cursor) {}

    SocketOutlet(
            WireSocket socket,
            boolean takesRuns,
            BiConsumer<Refusal, Object> sendError,
            Executor loop,
            JsonEncoder encoder,
            ReaderMemory memory,
            long fullAtBytes) {
        this.socket = socket;
        this.takesRuns = takesRuns;
        staged = new Staged(socket, encoder.transients());
        this.sendError = sendError;
        this.loop = loop;
        this.encoder = encoder;
        this.memory = memory;
        this.fullAtBytes = fullAtBytes;
    }

    @Override
    public Sink open(String sub, BusPath bus) {
        byte[] head = MessageJson.head(Json.frame("message", new Head(sub, bus.text())));
        return new Sink() {
            @Override
            public boolean offer(OutgoingMessage message) {
                return take(head, message.encodedBy(encoder));
            }

            @Override
            public boolean offerAll(List<OutgoingMessage> run) {
                boolean asRun = takesRuns && run.size() >= Run.MIN_SIZE;
                return asRun ? takeAll(head, encoder.encodeAsRun(run)) : takeAll(head, encoder.encode(run));
            }

            @Override
            public boolean offer(TransientMessage message, long skipped) {
                if (takesRuns && message.slot() == null && message.data().length <= Pool.SMALL_BYTES) {
                    return takeInRun(head, message);
                }
                return take(skipped == 0 ? head : withSkipped(head, skipped), message.encodedBy(encoder.transients()));
            }
        };
    }

    /** For a job, which has a head of its own. False if there is no room for it. */
    boolean offerJob(byte[] head, OutgoingMessage job) {
        return take(head, job.encodedBy(encoder));
    }

    /** Sends a frame that cannot be put off, after all that came before it. */
    void send(byte[] frame) {
        staged.add(frame, NOTHING_SHARED);
        flush();
    }

    @Override
    public ReaderMemory memory() {
        return memory;
    }

    @Override
    public boolean isFull() {
        return memory.heldBytes() >= fullAtBytes;
    }

    /** The rest is kept for logged messages. */
    @Override
    public long transientBytes() {
        return Math.max(1, fullAtBytes / 4);
    }

    /** It cannot be put off, so like an answer it counts against the socket's own cap only. */
    @Override
    public void gap(String sub, Cursor cursor) {
        staged.add(Json.frame("gap", new Place(sub, cursor.toString())), NOTHING_SHARED);
    }

    @Override
    public void retainedEnd(String sub, Cursor cursor) {
        staged.add(Json.frame("retained-end", new Place(sub, cursor.toString())), NOTHING_SHARED);
    }

    @Override
    public boolean cursor(String sub, Cursor cursor) {
        // A busy router sends very many, and a socket's quiet subscriptions get the same one.
        if (!cursor.equals(lastCursor)) {
            lastCursor = cursor;
            cursorJson = new MessageJson((",\"cursor\":\"" + cursor + "\"}").getBytes(UTF_8));
        }
        return take(("{\"type\":\"cursor\",\"sub\":" + JsonStrings.quote(sub)).getBytes(UTF_8), cursorJson);
    }

    @Override
    public void ended(String sub, Refusal why) {
        flush();
        sendError.accept(why, Map.of("sub", sub));
    }

    @Override
    public void stale(@Nullable String sub) {
        socket.send(Json.frame("stale", sub == null ? Map.of() : Map.of("sub", sub)));
    }

    @Override
    public void flush() {
        if (staged.flush()) {
            Runnable release = memory.endRun();
            socket.whenWritten(written -> release.run());
        }
    }

    @Override
    public void whenDrained(Runnable resume) {
        socket.whenWritten(written -> {
            if (written) {
                loop.execute(resume);
            }
        });
    }

    @Override
    public void overtaken() {
        flush();
        socket.close(CloseReason.SLOW_CONSUMER);
    }

    private static byte[] withSkipped(byte[] head, long skipped) {
        return (new String(head, UTF_8) + "\"skipped\":" + skipped + ',').getBytes(UTF_8);
    }

    private boolean take(byte[] head, MessageJson shared) {
        if (!shared.takeRoomIn(memory, head)) {
            return false;
        }
        staged.add(head, shared);
        return true;
    }

    private boolean takeInRun(byte[] head, TransientMessage message) {
        byte[] fields = encoder.transients().runFields(message);
        boolean hasRoom = memory.take(head.length + fields.length, message.data());
        if (hasRoom) {
            staged.addToRun(head, fields, message);
        }
        return hasRoom;
    }

    private boolean takeAll(byte[] head, RunJson run) {
        boolean hasRoom = takeRoom(run.bytesWith(head));
        if (hasRoom) {
            staged.send(head, run);
        }
        return hasRoom;
    }

    private boolean takeAll(byte[] head, RunBytes run) {
        boolean hasRoom = takeRoom(run.bytesWith(head));
        if (hasRoom) {
            staged.send(head, run);
        }
        return hasRoom;
    }

    private boolean takeRoom(long bytes) {
        return memory.heldBytes() + bytes <= fullAtBytes && memory.takeTogether(bytes);
    }
}
