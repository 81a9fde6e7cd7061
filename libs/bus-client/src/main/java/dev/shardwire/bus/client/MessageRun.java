package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import org.jspecify.annotations.Nullable;

/** Messages that came as one {@link Run}. Each is made only when its listener gets to it. */
final class MessageRun {
    private final Run run;
    private final Message first;
    private final String lastCursor;
    // Both null for transient messages.
    private final @Nullable Series ids;
    private final @Nullable Series cursors;

    MessageRun(Frame head, Run run) {
        this.run = run;
        first = Message.of(head, RawJson.NULL);
        lastCursor = requireNonNullElse(head.text("lastCursor"), "");
        ids = isTransient() ? null : Series.from(first.id());
        // They differ only for messages of an earlier epoch.
        cursors = first.cursor().equals(first.id()) ? ids : Series.from(first.cursor());
    }

    boolean isTransient() {
        return first.kind() == Message.Kind.TRANSIENT;
    }

    /** That of a log entry's last message covers the whole entry, so it is not one of the series. */
    String lastCursor() {
        return lastCursor;
    }

    /** @param reached the cursor that a transient message gets */
    @SuppressWarnings("ReferenceEquality")
    Message at(int index, String reached) {
        if (ids == null || cursors == null) {
            return first.with("", reached, run.trusted(index));
        }
        String id = ids.at(index);
        String inSeries = cursors == ids ? id : cursors.at(index);
        return first.with(id, index == run.size() - 1 ? lastCursor : inSeries, run.trusted(index));
    }
}
