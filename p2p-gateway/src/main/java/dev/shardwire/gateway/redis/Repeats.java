package dev.shardwire.gateway.redis;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.server.redis.Script;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The arguments and the verdicts of {@code once.lua}, which tells a repeat from a first attempt. */
@Component
final class Repeats {
    private static final String DELIVERED = "delivered ";

    private final List<Object> caps;

    Repeats(GatewaySettings settings) {
        caps = List.of(settings.maxKeys(), settings.maxTotalKeys(), settings.maxStreams());
    }

    /** The files of a script that uses {@code once.lua}. */
    static String[] withOnce(String... files) {
        return Stream.concat(Stream.of(Script.QUOTA, Script.STREAMS, "gateway/redis/once.lua"), Stream.of(files))
                .toArray(String[]::new);
    }

    /** A list to add the script's own arguments to. */
    List<Object> firstArguments() {
        return new ArrayList<>(caps);
    }

    static List<Object> fieldsOf(PeerMessage message) {
        Envelope envelope = message.envelope();
        Sequence sequence = envelope.sequence();
        return List.of(
                envelope.sender(),
                envelope.stream().name(),
                message.stamp().acceptedMicros(),
                message.stamp().currentAtMicros(),
                sequence == null ? "" : sequence.session(),
                sequence == null ? 0 : sequence.seq(),
                sequence == null ? 0 : sequence.after(),
                requireNonNullElse(envelope.scopedKey(), ""),
                message.id());
    }

    /** Whether the verdict tells of an earlier attempt. */
    static boolean isRepeat(String verdict) {
        return verdict.startsWith(DELIVERED) || verdict.startsWith("writing");
    }

    static Outcome outcomeOf(String verdict) {
        if (verdict.startsWith(DELIVERED)) {
            return new Outcome.Delivered(verdict.substring(DELIVERED.length()));
        }
        return switch (verdict) {
            case "overtaken" -> Outcome.OVERTAKEN;
            case Outcome.OUT_OF_SEQUENCE -> Outcome.outOfSequence();
            case "too-many-keys" ->
                new Outcome.Failed(Refusal.tooMany("This sender has used its share of the keys of these 5 minutes"
                        + " (shardwire.gateway.max-keys, max-total-keys). Send later, or with a 'seq' and no 'key'."));
            case "too-many" ->
                new Outcome.Failed(
                        Refusal.tooMany("This sender has used its share of the new streams of these 5 minutes"
                                + " (shardwire.gateway.max-streams). Send to this target later."));
            default ->
                new Outcome.Failed(new Refusal(
                        503,
                        Outcome.LINK_LOST,
                        "An earlier attempt at this message is being written, or was cut off and may have arrived. If"
                                + " this lasts, only the target can tell; a new 'key' or 'seq' may deliver it twice."));
        };
    }
}
