package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.LoggedMessage;
import org.jspecify.annotations.Nullable;

/**
 * A branch of a simulated message that ended early, or a job that was given up: the data of {@code bus.dropped}.
 *
 * @param id comes first, where {@link LoggedMessage#in} looks for it
 * @param bus the first bus that it did not reach, by its path at the time of the publish; for a job, its queue's bus
 */
public record Dropped(
        String id, String reason, String bus, @Nullable String queue) {
    Dropped in(String entryPrefix) {
        return new Dropped(id.replace(MessageId.THIS_ENTRY, entryPrefix), reason, bus, queue);
    }
}
