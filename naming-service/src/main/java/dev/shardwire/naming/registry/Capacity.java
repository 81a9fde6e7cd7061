package dev.shardwire.naming.registry;

import dev.shardwire.wire.Refusal;
import org.jspecify.annotations.Nullable;

/** What each room takes at most. Replicas that write at the same instant may overshoot by one batch each. */
public record Capacity(Limit servers, Limit peers) {

    public record Limit(int maxEntries, long maxBytes, int maxTombstones) {
        /** From 0 to 1, by entries or by bytes, whichever runs out first. */
        public double filledBy(Usage usage) {
            return Math.max((double) usage.entries() / maxEntries, (double) usage.bytes() / maxBytes);
        }
    }

    public Limit of(Room room) {
        return room == Room.PEERS ? peers : servers;
    }

    /** Refuses a write that would take a room with this usage past its limit. */
    void check(Room room, Usage usage, Details details, @Nullable Instance before) {
        Limit limit = of(room);
        if (before == null && usage.entries() >= limit.maxEntries()) {
            throw full(room, limit.maxEntries() + " entries", "max-entries");
        }
        int growth =
                details.sizeBytes() - (before == null ? 0 : before.details().sizeBytes());
        if (growth > 0 && usage.bytes() + growth > limit.maxBytes()) {
            throw full(room, limit.maxBytes() + " bytes", "max-size");
        }
    }

    /** A gateway passes the refusal for peers on to the player whose login it is. */
    private static Refusal full(Room room, String limit, String setting) {
        String detail = switch (room) {
            case SERVERS -> "The registry's room for servers is full at %s, its shardwire.naming.%s.";
            case PEERS ->
                "Too many players are connected. The registry's room for them is full at %s, its"
                        + " shardwire.naming.peers.%s. Try again later.";
        };
        return Refusal.tooMany(detail.formatted(limit, setting));
    }
}
