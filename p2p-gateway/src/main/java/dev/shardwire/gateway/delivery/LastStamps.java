package dev.shardwire.gateway.delivery;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps overtaken messages from this gateway's sockets. Inboxes and groups have the same rule in Redis. */
public final class LastStamps {
    private final Map<MessageStream, Long> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final StampClock clock;
    private final int maxStreams;
    private long forgottenUpToMicros;

    public LastStamps(StampClock clock, int maxStreams) {
        this.clock = clock;
        this.maxStreams = maxStreams;
    }

    /** Call it when the socket becomes ready. What its peer got before then, on other gateways, is not known here. */
    public Destination guard(Destination socket) {
        long readyAtMicros = clock.nowMicros();
        return (message, outcome) -> {
            if (pass(message, readyAtMicros - Stamp.CLOCK_ERROR_MICROS)) {
                socket.deliver(message, outcome);
            } else {
                outcome.accept(Outcome.OVERTAKEN);
            }
        };
    }

    private boolean pass(PeerMessage message, long knownSinceMicros) {
        MessageStream stream = message.envelope().stream();
        Stamp stamp = message.stamp();
        if (isBefore(stamp.acceptedMicros(), leastRecentFirst.getOrDefault(stream, 0L))
                || isBefore(stamp.currentAtMicros(), Math.max(knownSinceMicros, forgottenUpToMicros))) {
            return false;
        }
        leastRecentFirst.put(stream, stamp.acceptedMicros());
        if (leastRecentFirst.size() > maxStreams) {
            Iterator<Long> oldest = leastRecentFirst.values().iterator();
            forgottenUpToMicros = Math.max(forgottenUpToMicros, Math.min(oldest.next(), clock.nowMicros()));
            oldest.remove();
        }
        return true;
    }

    /** A bound from the future was noted before the clock was set back, and says nothing about the order. */
    private boolean isBefore(long micros, long boundMicros) {
        return micros < boundMicros && boundMicros < clock.nowMicros() + Stamp.CLOCK_ERROR_MICROS;
    }
}
