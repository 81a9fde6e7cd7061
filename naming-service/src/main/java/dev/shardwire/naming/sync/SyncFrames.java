package dev.shardwire.naming.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.Locale;

/** Encodes one catch-up as {@code sync} frames, a part at a time. */
public final class SyncFrames {
    /** Under the 64 KiB that many WebSocket clients take by default. */
    private static final int PART_BYTES = 48 << 10;

    /** A tombstone's JSON beside its names, rounded up. */
    private static final int TOMBSTONE_BYTES = 160;

    private static final int MAX_BYTES_PER_CHAR = 3;

    private final Catchup catchup;
    private final long graceMs;
    private final boolean stale;
    private int nextEntry;
    private int nextTombstone;
    private boolean finished;

    SyncFrames(Catchup catchup, long graceMs, boolean stale) {
        this.catchup = catchup;
        this.graceMs = graceMs;
        this.stale = stale;
    }

    /** About how many bytes the whole sync takes. */
    public static long weigh(Catchup catchup) {
        return JsonList.length(catchup.entries())
                + (long) TOMBSTONE_BYTES * catchup.tombstones().size();
    }

    public byte[] whole() {
        return frame(catchup.entries(), catchup.tombstones(), false);
    }

    boolean hasNext() {
        return !finished;
    }

    byte[] next() {
        List<Instance> entries = catchup.entries();
        List<Tombstone> tombstones = catchup.tombstones();
        int firstEntry = nextEntry;
        int firstTombstone = nextTombstone;
        int bytes = 0;
        while (bytes < PART_BYTES && nextEntry < entries.size()) {
            bytes += entries.get(nextEntry++).jsonLength();
        }
        while (bytes < PART_BYTES && nextTombstone < tombstones.size()) {
            Tombstone tombstone = tombstones.get(nextTombstone++);
            bytes += TOMBSTONE_BYTES
                    + MAX_BYTES_PER_CHAR
                            * (tombstone.service().length() + tombstone.id().length());
        }
        finished = nextEntry == entries.size() && nextTombstone == tombstones.size();
        return frame(
                entries.subList(firstEntry, nextEntry), tombstones.subList(firstTombstone, nextTombstone), !finished);
    }

    Cursor cursor() {
        return catchup.cursor();
    }

    boolean isStale() {
        return stale;
    }

    private byte[] frame(List<Instance> entries, List<Tombstone> tombstones, boolean more) {
        String head = "{\"type\":\"sync\",\"mode\":\"" + catchup.mode().name().toLowerCase(Locale.ROOT)
                + "\",\"epoch\":\"" + cursor().epoch() + "\",\"revision\":" + cursor().revision()
                + ",\"graceMs\":" + graceMs + ",\"entries\":[";
        String tail = "],\"tombstones\":" + (tombstones.isEmpty() ? "[]" : Json.MAPPER.writeValueAsString(tombstones))
                + ",\"more\":" + more + ",\"stale\":" + stale + "}";
        return JsonList.between(head.getBytes(UTF_8), entries, tail.getBytes(UTF_8));
    }
}
