package dev.shardwire.bus.commit;

/** The submissions of one socket or request, which keep their order. */
public final class Line {
    /** How many of them are unanswered in each lane of the {@link PublishQueue}. */
    final int[] unanswered = new int[PublishQueue.Lane.values().length];
}
