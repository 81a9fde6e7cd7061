package dev.shardwire.bus.commit;

import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes that are accepted or refused together.
 *
 * @param seq the number that {@code producer}, if there is one, gave to the one publish
 */
public record Submission(
        List<Publish> publishes, Author author, @Nullable Producer producer, long seq, Answer answer) {
    private static final int OVERHEAD_BYTES = 32;

    /** @param subject whose keys these are */
    public record Author(String subject, Grant grant) {}

    /** Called once, on the state loop. */
    public interface Answer {
        void accepted(List<String> ids);

        void refused(Refusal refusal);
    }

    int bytes() {
        int bytes = 0;
        for (Publish publish : publishes) {
            bytes += OVERHEAD_BYTES + publish.data().length;
        }
        return bytes;
    }

    void fail(Refusal refusal) {
        if (producer != null) {
            producer.interrupt();
        }
        answer.refused(refusal);
    }
}
