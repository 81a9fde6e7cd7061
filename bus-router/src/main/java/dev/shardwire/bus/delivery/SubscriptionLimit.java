package dev.shardwire.bus.delivery;

import dev.shardwire.wire.Refusal;

/** The room for subscriptions on this replica, in all partitions together. On the state loop. */
public final class SubscriptionLimit {
    /** Each subscription holds copies of its bus's path, its pattern and its label, so a count alone bounds no memory. */
    private static final long CHARS_EACH = 80;

    private static final long MIN_CHARS_IN_ALL = 16_000_000;

    private final int maxSubscriptions;
    private final long maxChars;
    private int subscriptions;
    private long chars;

    public SubscriptionLimit(int maxSubscriptions) {
        this.maxSubscriptions = maxSubscriptions;
        maxChars = Math.max(MIN_CHARS_IN_ALL, CHARS_EACH * maxSubscriptions);
    }

    public int subscriptions() {
        return subscriptions;
    }

    /** Counts a change in both, or throws a refusal if there is no room for it. */
    public void count(int moreSubscriptions, int moreChars) {
        if (subscriptions + moreSubscriptions > maxSubscriptions) {
            throw Refusal.tooMany(
                    "This replica has " + maxSubscriptions + " subscriptions, its shardwire.bus.max-subscriptions.");
        }
        if (chars + moreChars > maxChars) {
            throw Refusal.tooMany("The paths, patterns and labels of this replica's subscriptions may have " + maxChars
                    + " characters in all. Use shorter ones, or another replica.");
        }
        subscriptions += moreSubscriptions;
        chars += moreChars;
    }
}
