package dev.shardwire.bus.commit;

import dev.shardwire.wire.Refusal;
import java.util.Locale;

/** What Redis makes of a {@link StreamPlace}. The scripts spell these in lower case, with hyphens. */
public enum StreamVerdict {
    PASSES,
    REPEAT,
    OUT_OF_SEQUENCE,
    OVERTAKEN,
    TOO_MANY;

    public static StreamVerdict of(String word) {
        return word.isEmpty() ? PASSES : valueOf(word.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public String word() {
        return this == PASSES ? "" : name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Refusal refusal(StreamPlace place) {
        return switch (this) {
            case PASSES -> throw new IllegalStateException("the publish was not turned down");
            case REPEAT ->
                new Refusal(
                        409,
                        "already-published",
                        "The session has published its 'seq' " + place.seq() + " or a later one.");
            case OUT_OF_SEQUENCE ->
                new Refusal(
                        409,
                        "out-of-sequence",
                        "The session has not published its 'seq' " + place.after() + ". Send that first.");
            case OVERTAKEN ->
                new Refusal(409, "overtaken", "A later message of the stream has been published, or may have been.");
            case TOO_MANY ->
                Refusal.tooMany(Refusal.quote(place.owner())
                        + " has used up its share of streams for these minutes (shardwire.bus.max-keys).");
        };
    }
}
