package dev.shardwire.gateway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A reader's place in one inbox. It names its peer and prefix, so that it cannot skip or acknowledge messages that its
 * reader was never shown.
 *
 * @param partition the one that its epoch and position are of
 * @param epoch the one in which the reader last read, or empty if it never has
 * @param position of the last message passed
 * @param prefix the one that it reads, or empty for all
 */
public record InboxCursor(String peer, int partition, String epoch, String position, String prefix) {
    static final String START = "0";

    private static final Pattern TEXT = Pattern.compile(
            "([0-9a-f-]{1,40})\\.([0-9a-f-]{1,60})\\.([0-9a-f]{8})(?:-([0-9]{1,5}))?(?:\\.([0-9a-f]{2,510}))?");

    /**
     * @param text null or empty for the inbox's start
     * @param prefix if the cursor has one too, they must agree
     */
    private static InboxCursor parse(String field, @Nullable String text, String peer, @Nullable String prefix) {
        if (text == null || text.isEmpty()) {
            return new InboxCursor(peer, 0, "", START, prefix == null ? "" : prefix);
        }
        Matcher parts = TEXT.matcher(text);
        String hexPrefix = parts.matches() && parts.group(5) != null ? parts.group(5) : "";
        if (!parts.matches() || !parts.group(3).equals(markOf(peer)) || hexPrefix.length() % 2 != 0) {
            throw Refusal.badRequest("'%s' is not a cursor of this peer's inbox: %s. Pass one on as it was given."
                    .formatted(field, Refusal.quote(text)));
        }
        String own = new String(HexFormat.of().parseHex(hexPrefix), UTF_8);
        if (!own.isEmpty() && prefix != null && !prefix.equals(own)) {
            throw otherPrefix(field, own);
        }
        int partition = parts.group(4) == null ? 0 : Integer.parseInt(parts.group(4));
        return new InboxCursor(peer, partition, parts.group(1), parts.group(2), prefix == null ? own : prefix);
    }

    /** A cursor to read on from. One that was read under a prefix has passed the messages of all others. */
    public static InboxCursor forReading(@Nullable String text, String peer, @Nullable String prefix) {
        InboxCursor cursor = parse("after", text, peer, prefix);
        if (prefix == null && !cursor.prefix.isEmpty()) {
            throw otherPrefix("after", cursor.prefix);
        }
        return cursor;
    }

    public static InboxCursor forAcknowledging(@Nullable String text, String peer, @Nullable String prefix) {
        if (text == null || text.isEmpty()) {
            throw Refusal.missing("upTo");
        }
        return parse("upTo", text, peer, prefix);
    }

    public String text() {
        String narrowed = prefix.isEmpty() ? "" : "." + HexFormat.of().formatHex(prefix.getBytes(UTF_8));
        return epoch + "." + position + "." + markOf(peer) + (partition == 0 ? "" : "-" + partition) + narrowed;
    }

    public boolean isFresh() {
        return epoch.isEmpty();
    }

    boolean isBefore(InboxCursor other) {
        return position.compareTo(other.position) < 0;
    }

    InboxCursor at(String newEpoch, String newPosition) {
        return new InboxCursor(peer, partition, newEpoch, newPosition, prefix);
    }

    /**
     * This cursor for an inbox in the given partition. One from another partition is from an inbox that was removed, and
     * its position may sort anywhere, so it has passed none of the messages.
     */
    InboxCursor in(int inboxPartition) {
        return inboxPartition == partition ? this : new InboxCursor(peer, inboxPartition, epoch, START, prefix);
    }

    private static String markOf(String peer) {
        return HexFormat.of().toHexDigits(peer.hashCode());
    }

    private static Refusal otherPrefix(String field, String own) {
        return Refusal.badRequest("'%s' was read under the prefix %s, and holds for that 'prefix' only."
                .formatted(field, Refusal.quote(own)));
    }
}
