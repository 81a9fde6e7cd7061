package dev.shardwire.bus.commit;

/** The submissions of one socket or request, which keep their order. */
public final class Line {
    private int unansweredReal;
    private int unansweredSimulated;

    void count(PublishQueue.Lane lane, int change) {
        if (lane == PublishQueue.Lane.REAL) {
            unansweredReal += change;
        } else {
            unansweredSimulated += change;
        }
    }

    boolean hasUnansweredIn(PublishQueue.Lane lane) {
        return (lane == PublishQueue.Lane.REAL ? unansweredReal : unansweredSimulated) > 0;
    }
}
