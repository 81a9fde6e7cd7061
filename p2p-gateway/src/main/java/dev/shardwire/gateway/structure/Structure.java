package dev.shardwire.gateway.structure;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/**
 * What one peer tells another.
 *
 * @param prefix says which handlers want it
 */
public record Structure(String prefix, RawJson data) {
    /** Checks the prefix of a message. Acknowledging the prefix {@code *} would remove every other one's messages too. */
    public static String prefixOf(@Nullable String text, Limits limits) {
        if (Handlers.EVERY_PREFIX.equals(text)) {
            throw Refusal.badRequest("'prefix' is '*', which stands for all prefixes. Choose another.");
        }
        return limits.name("prefix", text);
    }
}
