package dev.shardwire.bus.commit;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes that are accepted or refused together.
 *
 * @param seq the number that {@code producer}, if there is one, gave to the first publish. Several must be plain, and no repeats
 * @param stream the place of the one publish
 * @param bytes about what they add to a write
 */
public record Submission(
        List<Publish> publishes,
        Author author,
        PendingWrites pending,
        @Nullable Producer producer,
        long seq,
        @Nullable StreamPlace stream,
        Callback callback,
        int bytes,
        boolean hasSize) {
    private static final int OVERHEAD_BYTES = 32;
    private static final int STREAM_BYTES = 128;

    /** @param plain the attributes of its messages that have none of their own */
    public record Author(Attributes plain, Grant grant) {
        /** @param subject empty if there is no token, or it names nobody */
        public Author(String subject, Grant grant) {
            this(
                    subject.isEmpty() ? Attributes.NONE : new Attributes(subject, "", 0, Attributes.Kind.PUBLISHED),
                    grant);
        }

        public String subject() {
            return plain.subject();
        }

        public Attributes attributesOf(Publish publish) {
            return publish.headers().isEmpty() && publish.retain() == 0 && publish.mqtt() == null
                    ? plain
                    : new Attributes(
                            subject(), publish.headers(), publish.retain(), Attributes.Kind.PUBLISHED, publish.mqtt());
        }
    }

    /** Called once, on the state loop. */
    public interface Callback {
        /** @param entryPrefix what the ids are {@linkplain MessageId#in in} */
        void accepted(List<MessageId> ids, String entryPrefix);

        void refused(Refusal refusal);
    }

    public Submission(
            List<Publish> publishes,
            Author author,
            PendingWrites pending,
            @Nullable Producer producer,
            long seq,
            @Nullable StreamPlace stream,
            Callback callback) {
        this(
                publishes,
                author,
                pending,
                producer,
                seq,
                stream,
                callback,
                bytesOf(publishes) + (stream == null ? 0 : STREAM_BYTES),
                anyHasSize(publishes));
    }

    private static int bytesOf(List<Publish> publishes) {
        int bytes = publishes.isEmpty() ? OVERHEAD_BYTES : 0;
        for (int i = 0; i < publishes.size(); i++) {
            Publish publish = publishes.get(i);
            bytes += OVERHEAD_BYTES
                    + publish.data().length
                    + publish.headers().length()
                    + (publish.key() == null ? 0 : publish.key().length());
            // One publish shares its address with its socket's others, which the read window bounds.
            if (i > 0 && !publish.address().equals(publishes.get(i - 1).address())) {
                bytes += publish.address().chars();
            }
        }
        return bytes;
    }

    private static boolean anyHasSize(List<Publish> publishes) {
        for (int i = 0; i < publishes.size(); i++) {
            if (publishes.get(i).size() > 0) {
                return true;
            }
        }
        return false;
    }

    /** Whether all have one address, and there is nothing to refuse after that. */
    boolean isPlain() {
        for (int i = 0; i < publishes.size(); i++) {
            Publish publish = publishes.get(i);
            if (!publish.isPlain() || !publish.address().equals(publishes.get(0).address())) {
                return false;
            }
        }
        return !publishes.isEmpty();
    }

    boolean clears() {
        return publishes.size() == 1 && publishes.get(0).clears();
    }

    /** Whose share it counts against. If it names nobody, this bus stands in. */
    String ownerOr(Bus bus) {
        if (stream != null) {
            return stream.owner();
        }
        return author.subject().isEmpty() ? bus.id() : author.subject();
    }

    Write.Key keyOn(Bus bus, String typed) {
        return new Write.Key(bus.id() + '\n' + typed + '\n' + author.subject(), ownerOr(bus));
    }

    boolean isSimulatedIn(Forest forest) {
        for (int i = 0; !hasSize && forest.sizesAnyData() && i < publishes.size(); i++) {
            Bus bus = forest.find(publishes.get(i).address().bus());
            if (bus != null && publishes.get(i).sizeOn(bus, forest) > 0) {
                return true;
            }
        }
        return hasSize;
    }

    /** The buses on which its simulated messages would start. */
    Stream<Bus> simulatedOn(Forest forest) {
        return publishes.stream()
                .flatMap(publish -> Stream.ofNullable(
                                forest.find(publish.address().bus()))
                        .filter(bus -> publish.sizeOn(bus, forest) > 0));
    }

    void fail(Refusal refusal) {
        if (producer != null) {
            producer.interrupt();
        }
        callback.refused(refusal);
    }
}
