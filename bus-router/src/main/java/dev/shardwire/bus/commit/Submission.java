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
        List<Publish> publishes,
        Author author,
        Line line,
        @Nullable Producer producer,
        long seq,
        Answer answer) {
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
        for (int i = 0; i < publishes.size(); i++) {
            bytes += OVERHEAD_BYTES + publishes.get(i).data().length;
        }
        return bytes;
    }

    boolean isSimulated() {
        for (int i = 0; i < publishes.size(); i++) {
            if (publishes.get(i).size() > 0) {
                return true;
            }
        }
        return false;
    }

    void fail(Refusal refusal) {
        if (producer != null) {
            producer.interrupt();
        }
        answer.refused(refusal);
    }
}
