package dev.shardwire.bus.relay;

/**
 * What a responder is there for.
 *
 * @param rank a call goes to one of the lowest rank that matches
 * @param share the id of a shared subscription, of which one member gets each transient message; empty for none
 */
public record Role(int rank, String share) {
    /** The rank of one that takes no calls. */
    public static final int NO_CALLS = -1;

    /** That of a {@code serve}. */
    public static final Role SERVE = new Role(0, "");

    boolean takesCalls() {
        return rank != NO_CALLS;
    }

    boolean isShared() {
        return !share.isEmpty();
    }
}
