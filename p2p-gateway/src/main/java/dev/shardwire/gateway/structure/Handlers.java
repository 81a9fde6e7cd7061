package dev.shardwire.gateway.structure;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The prefixes that one peer has handlers for. */
public final class Handlers {
    static final String EVERY_PREFIX = "*";

    private final Set<String> prefixes = new HashSet<>();
    private final int maxPrefixes;

    public Handlers(int maxPrefixes) {
        this.maxPrefixes = maxPrefixes;
    }

    /** The one prefix that a read or an acknowledgement is narrowed to, or null for all. */
    public static @Nullable String filterOf(@Nullable String text, Limits limits) {
        return text == null || text.isEmpty() || text.equals(EVERY_PREFIX) ? null : limits.name("prefix", text);
    }

    public void listen(String prefix) {
        requireRoomFor(prefix);
        prefixes.add(prefix);
    }

    public void requireRoomFor(String prefix) {
        if (prefixes.size() >= maxPrefixes && !prefixes.contains(prefix)) {
            throw Refusal.tooMany("A socket listens to at most " + maxPrefixes
                    + " prefixes (shardwire.gateway.max-prefixes). Listen to '*'.");
        }
    }

    public void unlisten(String prefix) {
        if (prefix.equals(EVERY_PREFIX)) {
            prefixes.clear();
        } else {
            prefixes.remove(prefix);
        }
    }

    public boolean handle(String prefix) {
        return prefixes.contains(prefix) || prefixes.contains(EVERY_PREFIX);
    }
}
