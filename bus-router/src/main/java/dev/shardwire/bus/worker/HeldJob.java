package dev.shardwire.bus.worker;

import static java.util.Objects.requireNonNull;

/** A job in the hands of one {@link Member}, which alone changes it. */
public final class HeldJob {
    final String id;
    final int attempt;
    private final String ticket;

    /** On this router's clock. It counts from before Redis was asked, so it passes before the one in Redis does. */
    long deadlineMillis;

    int unansweredSteps;
    /** Whether one of those steps ends the hold. */
    boolean isEnding;

    HeldJob(Turn.Dealt dealt, long deadlineMillis) {
        id = requireNonNull(dealt.message().publishedAs());
        attempt = dealt.attempt();
        ticket = dealt.ticket();
        this.deadlineMillis = deadlineMillis;
    }

    public String ticket() {
        return ticket;
    }
}
