package dev.shardwire.bench.ours;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.WebSocket;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A socket to one of our services. It finds frames by their first field, {@code type}, which no payload contains. A
 * frame that the benchmark did not ask for, such as an error or a gap, fails the run.
 */
public final class FrameSocket extends WebSocket {
    private static final byte[] TYPE = Bytes.of("{\"type\":\"");
    private static final byte[] OK = Bytes.of("ok\"");
    private static final byte[] REF = Bytes.of("\"ref\":");
    private static final byte[] READY = Bytes.of("ready\"");
    private static final List<byte[]> ROUTINE =
            Stream.of("cursor\"", "sync\"").map(Bytes::of).toList();

    private final Bytes frame = new Bytes();
    private final Tally oks = new Tally();
    private long nextRef;
    private boolean ready;
    private @Nullable Interest interest;
    /** How far the last payload's stamp was from its frame's type: nearly always right for the next one too. */
    private int stampDistance;

    private record Interest(byte[] type, FrameReader reader) {}

    private interface FrameReader {
        /** Returns where to look for the next frame. */
        int read(byte[] bytes, int from, int to);
    }

    /** Writes a request's fields and its closing brace. */
    public interface Fields {
        void write(long number, Bytes frame);
    }

    public FrameSocket(Loop loop, int port, String path) {
        super(loop, port, path);
    }

    /** Answers to requests, which must come in order. */
    public Tally oks() {
        return oks;
    }

    public boolean isAnswered() {
        return oks.count() == nextRef;
    }

    /** Whether a gateway has said so. */
    public boolean isReady() {
        return ready;
    }

    /** Sends one request with a {@code ref}. */
    public FrameSocket request(String type, String fields) {
        sender(type, true, (number, target) -> target.add(fields).addByte('}')).send(0, 1);
        return this;
    }

    /** Sends a batch as one array. */
    public Sender sender(String type, boolean acknowledged, Fields fields) {
        byte[] head = Bytes.of("{\"type\":\"" + type + "\",");
        return (first, count) -> {
            frame.clear();
            for (int i = 0; i < count; i++) {
                frame.addByte(i == 0 ? '[' : ',').add(head);
                if (acknowledged) {
                    frame.add(REF).addDecimal(nextRef++).addByte(',');
                }
                fields.write(first + i, frame);
            }
            if (count == 1) {
                addFrame(TEXT, frame.array(), 1, frame.size());
            } else {
                addFrame(TEXT, frame.addByte(']').array(), 0, frame.size());
            }
            flush();
        };
    }

    /** Checks and counts the payload of each frame of this type. */
    public FrameSocket receive(String type, Payloads payloads, Tally tally) {
        interest = new Interest(Bytes.of(type + "\""), (bytes, from, to) -> {
            if (from + stampDistance >= to || bytes[from + stampDistance] != '#') {
                stampDistance = Scan.indexOf(bytes, from, to, '#') - from;
                if (stampDistance < 0) {
                    throw Scan.unexpected("A frame has no payload", bytes, from, to);
                }
            }
            return payloads.check(bytes, from + stampDistance - payloads.stampOffset(), to, tally);
        });
        return this;
    }

    /** Counts the stamp of each entry that the naming service sends. */
    public FrameSocket receiveEntries(Tally tally) {
        var stamps = Payloads.stampsInto(tally);
        interest = new Interest(Bytes.of("sync\""), (bytes, from, to) -> {
            int next = Scan.after(bytes, from, to, TYPE);
            int end = next < 0 ? to : next - TYPE.length;
            stamps.read(bytes, from, end);
            return end;
        });
        return this;
    }

    @Override
    protected void onFrame(byte[] bytes, int from, int to) {
        int at = Scan.after(bytes, from, to, TYPE);
        while (at >= 0) {
            if (interest != null && Scan.startsWith(bytes, at, to, interest.type())) {
                at = interest.reader().read(bytes, at, to);
            } else if (Scan.startsWith(bytes, at, to, OK)) {
                at = Scan.after(bytes, at + OK.length, to, REF);
                oks.arrived(Scan.decimal(bytes, at, to));
            } else if (Scan.startsWith(bytes, at, to, READY)) {
                ready = true;
            } else {
                requireRoutine(bytes, at, to);
            }
            at = Scan.after(bytes, at, to, TYPE);
        }
    }

    private static void requireRoutine(byte[] bytes, int at, int to) {
        if (ROUTINE.stream().noneMatch(type -> Scan.startsWith(bytes, at, to, type))) {
            throw Scan.unexpected("The service sent", bytes, at - TYPE.length, to);
        }
    }
}
