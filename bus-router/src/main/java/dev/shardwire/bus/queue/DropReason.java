package dev.shardwire.bus.queue;

import java.util.Locale;

/** Why a job is given up. */
public enum DropReason {
    MAX_ATTEMPTS,
    QUEUE_FULL,
    QUEUE_EXPIRED,
    QUEUE_DELETED,
    BUS_GONE;

    /** As {@code bus.dropped} and the scripts spell it. */
    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
