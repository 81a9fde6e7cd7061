package dev.shardwire.bus.log;

import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The last {@linkplain Positions position} that a reader has dealt with: {@code epoch.entry.index}, or
 * {@code epoch.entry} for a whole entry. A message's id is the position at which it was published, written the same way.
 */
public record Cursor(Epoch epoch, long position) {
    private static final Pattern TEXT = Pattern.compile("([0-9a-f-]{1,40})\\.(\\d{1,12})(?:\\.(\\d{1,6}))?");

    public static Cursor parse(String field, String text) {
        Cursor cursor = read(text);
        if (cursor == null) {
            throw Refusal.badRequest("'%s' is not a cursor: %s. Use one that the router sent, or 'now'."
                    .formatted(field, Refusal.quote(text)));
        }
        return cursor;
    }

    public static @Nullable Cursor read(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches()) {
            return null;
        }
        int index = parts.group(3) == null ? Positions.LAST_INDEX : Integer.parseInt(parts.group(3));
        return new Cursor(new Epoch(parts.group(1)), Positions.of(Long.parseLong(parts.group(2)), index));
    }

    /** What the ids of an entry's messages start with; their index follows. */
    public static String idPrefix(Epoch epoch, long entry) {
        return epoch.text() + '.' + entry + '.';
    }

    public long entry() {
        return Positions.entry(position);
    }

    @Override
    public String toString() {
        int index = Positions.index(position);
        return index == Positions.LAST_INDEX ? epoch.text() + '.' + entry() : idPrefix(epoch, entry()) + index;
    }
}
