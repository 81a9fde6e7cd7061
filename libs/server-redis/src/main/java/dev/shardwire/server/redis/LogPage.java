package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.List;

/**
 * What one read of the log returns.
 *
 * @param entries consecutive ones, unless only changes were read; none if the reader is up to date, or if all that it lacks is gone
 * @param missed whether entries between the reader's place and this page are gone
 * @param next the number to read after next
 */
public record LogPage(List<LogEntry> entries, boolean missed, long next) {
    /** Reads the reply of {@code read.lua}. Redis skips missing entries silently, so the numbers are checked here. */
    static LogPage of(Reply range, long after, long last) {
        List<LogEntry> entries = new ArrayList<>(range.size());
        long next = last;
        for (Reply item : range.list()) {
            LogEntry entry = entryOf(item);
            if (!entries.isEmpty() && entry.sequence() != next + 1) {
                break;
            }
            entries.add(entry);
            next = entry.sequence();
        }
        return new LogPage(entries, next - entries.size() != after, next);
    }

    /** Reads the reply of {@code changes.lua}. */
    static LogPage ofChanges(Reply reply) {
        return reply.isNil()
                ? new LogPage(List.of(), true, 0)
                : new LogPage(
                        reply.get(1).list().stream().map(LogPage::entryOf).toList(),
                        false,
                        reply.get(0).number());
    }

    private static LogEntry entryOf(Reply item) {
        Reply fields = item.get(1);
        return new LogEntry(
                new Epoch(fields.get(1).text()),
                sequenceOf(item.get(0).text()),
                fields.get(3).number(),
                fields.get(5).bytes());
    }

    static long sequenceOf(String streamId) {
        return Long.parseLong(streamId, 0, streamId.indexOf('-'), 10);
    }
}
