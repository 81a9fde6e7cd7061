package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.List;

/**
 * What one read of the log returns.
 *
 * @param entries consecutive entries; none if the reader is up to date, or if all that it lacks is gone
 * @param missed whether entries between the reader's place and this page are gone
 * @param next the number to read after next
 */
public record LogPage(List<LogEntry> entries, boolean missed, long next) {
    /** Reads the reply of {@code read.lua}. Redis skips missing entries silently, so the numbers are checked here. */
    static LogPage of(Reply range, long after, long last) {
        List<LogEntry> entries = new ArrayList<>(range.size());
        long next = last;
        for (Reply item : range.list()) {
            long sequence = sequenceOf(item.get(0).text());
            if (!entries.isEmpty() && sequence != next + 1) {
                break;
            }
            Reply fields = item.get(1);
            entries.add(new LogEntry(
                    new Epoch(fields.get(1).text()),
                    sequence,
                    fields.get(3).number(),
                    fields.get(5).bytes()));
            next = sequence;
        }
        return new LogPage(entries, next - entries.size() != after, next);
    }

    static long sequenceOf(String streamId) {
        return Long.parseLong(streamId, 0, streamId.indexOf('-'), 10);
    }
}
