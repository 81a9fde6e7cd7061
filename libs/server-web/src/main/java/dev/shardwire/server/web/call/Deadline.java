package dev.shardwire.server.web.call;

import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;

/**
 * When a caller stops waiting.
 *
 * @param atMs on the {@link ServiceClock}
 * @param isCallers whether the caller gave it, so that it holds however long its frame was on the way
 */
public record Deadline(long atMs, boolean isCallers) {
    private static final int DEFAULT_TIMEOUT_MILLIS = 5_000;
    private static final int MAX_TIMEOUT_MILLIS = 60_000;

    /** The request's {@code timeoutMs} runs from now, unless its {@code deadlineMs} comes first. */
    public static Deadline read(Frame request) {
        long timeout = request.integer("timeoutMs", DEFAULT_TIMEOUT_MILLIS);
        if (timeout < 1 || timeout > MAX_TIMEOUT_MILLIS) {
            throw Refusal.badRequest("'timeoutMs' must be from 1 to " + MAX_TIMEOUT_MILLIS + ".");
        }
        long given = request.integer("deadlineMs", Long.MAX_VALUE);
        return new Deadline(Math.min(ServiceClock.nowMs() + timeout, given), given != Long.MAX_VALUE);
    }

    public static Refusal missedOnTheWay() {
        return new Refusal(504, "timeout", "The call may have expired on its way here. It has not started.");
    }

    public static Refusal missed() {
        return new Refusal(504, "timeout", "No reply came within 'timeoutMs'. The call may have started.");
    }
}
