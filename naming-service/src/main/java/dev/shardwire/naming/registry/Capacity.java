package dev.shardwire.naming.registry;

import dev.shardwire.wire.Refusal;
import org.jspecify.annotations.Nullable;

/** What the registry takes at most. Replicas that write at the same instant may overshoot by one batch each. */
public record Capacity(int maxEntries, long maxBytes) {
    /** Refuses a write that would take a registry of this many entries and bytes past it. */
    void check(int entries, long bytes, Details details, @Nullable Instance before) {
        if (before == null && entries >= maxEntries) {
            throw Refusal.tooMany("The registry has %d entries, its shardwire.naming.max-entries.".formatted(entries));
        }
        int growth =
                details.json().length - (before == null ? 0 : before.details().json().length);
        if (growth > 0 && bytes + growth > maxBytes) {
            throw Refusal.tooMany(
                    "The registry would pass %d bytes, its shardwire.naming.max-size.".formatted(maxBytes));
        }
    }
}
