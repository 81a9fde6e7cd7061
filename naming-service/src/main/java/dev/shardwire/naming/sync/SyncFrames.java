package dev.shardwire.naming.sync;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.Locale;

/** Encodes one catch-up as {@code sync} frames, a part at a time. */
public final class SyncFrames {
    /** Under the 64 KiB that many WebSocket clients take by default. */
    public static final int PART_BYTES = 48 << 10;

    /** A tombstone's JSON beside its names, rounded up. */
    private static final int TOMBSTONE_BYTES = 160;

    private static final int MAX_BYTES_PER_CHAR = 3;

    private final Catchup catchup;
    private final long graceMs;
    private final boolean stale;
    private final int partBytes;
    private Place next = new Place(0, 0);
    private boolean finished;

    private record Place(int entry, int tombstone) {}

    SyncFrames(Catchup catchup, long graceMs, boolean stale, int partBytes) {
        this.catchup = catchup;
        this.graceMs = graceMs;
        this.stale = stale;
        this.partBytes = partBytes;
    }

    /** About how many bytes the whole sync takes. */
    public static long weigh(Catchup catchup) {
        return JsonList.length(catchup.entries()) + weigh(catchup.tombstones());
    }

    /** About how many bytes their JSON takes. */
    public static long weigh(List<Tombstone> tombstones) {
        long bytes = 0;
        for (Tombstone tombstone : tombstones) {
            bytes += TOMBSTONE_BYTES
                    + tombstone.service().length()
                    + tombstone.id().length();
        }
        return bytes;
    }

    public byte[] whole() {
        return frame(catchup.entries(), catchup.tombstones(), false);
    }

    boolean hasNext() {
        return !finished;
    }

    boolean isNextTheLast() {
        return isEnd(endOfNext());
    }

    byte[] next() {
        Place from = next;
        next = endOfNext();
        finished = isEnd(next);
        return frame(
                catchup.entries().subList(from.entry(), next.entry()),
                catchup.tombstones().subList(from.tombstone(), next.tombstone()),
                !finished);
    }

    Cursor cursor() {
        return catchup.cursor();
    }

    boolean isStale() {
        return stale;
    }

    private Place endOfNext() {
        List<Instance> entries = catchup.entries();
        List<Tombstone> tombstones = catchup.tombstones();
        int entry = next.entry();
        int tombstone = next.tombstone();
        int bytes = 0;
        while (bytes < partBytes && entry < entries.size()) {
            bytes += entries.get(entry++).jsonLength();
        }
        while (bytes < partBytes && tombstone < tombstones.size()) {
            Tombstone removed = tombstones.get(tombstone++);
            bytes += TOMBSTONE_BYTES
                    + MAX_BYTES_PER_CHAR
                            * (removed.service().length() + removed.id().length());
        }
        return new Place(entry, tombstone);
    }

    private boolean isEnd(Place place) {
        return place.entry() + place.tombstone() == catchup.size();
    }

    private byte[] frame(List<Instance> entries, List<Tombstone> tombstones, boolean more) {
        String head = "{\"type\":\"sync\",\"mode\":\"" + catchup.mode().name().toLowerCase(Locale.ROOT)
                + "\",\"epoch\":\"" + cursor().epoch() + "\",\"revision\":" + cursor().revision()
                + ",\"graceMs\":" + graceMs + ",\"entries\":[";
        String tail = "],\"tombstones\":" + (tombstones.isEmpty() ? "[]" : Json.MAPPER.writeValueAsString(tombstones))
                + ",\"more\":" + more + ",\"stale\":" + stale + "}";
        return JsonList.between(head, entries, tail);
    }
}
