package dev.shardwire.bus.commit;

import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Publishes that are accepted or refused together.
 *
 * @param seq the number that {@code producer}, if there is one, gave to the one publish
 * @param bytes about what they add to an entry
 */
public record Submission(
        List<Publish> publishes,
        Author author,
        Line line,
        @Nullable Producer producer,
        long seq,
        Answer answer,
        int bytes,
        boolean isSimulated) {
    private static final int OVERHEAD_BYTES = 32;

    /** @param subject whose keys these are */
    public record Author(String subject, Grant grant) {}

    /** Called once, on the state loop. */
    public interface Answer {
        /** @param entryPrefix what the ids are {@linkplain MessageId#in in} */
        void accepted(List<MessageId> ids, String entryPrefix);

        void refused(Refusal refusal);
    }

    public Submission(
            List<Publish> publishes, Author author, Line line, @Nullable Producer producer, long seq, Answer answer) {
        this(publishes, author, line, producer, seq, answer, bytesOf(publishes), anySimulated(publishes));
    }

    private static int bytesOf(List<Publish> publishes) {
        int bytes = 0;
        for (int i = 0; i < publishes.size(); i++) {
            bytes += OVERHEAD_BYTES + publishes.get(i).data().length;
        }
        return bytes;
    }

    private static boolean anySimulated(List<Publish> publishes) {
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
