package dev.shardwire.bus.relay;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.memory.Lease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** The calls that one socket has been handed and has yet to answer. On the state loop. */
public final class HeldCalls {
    private static final int BYTES_EACH = 256;
    private static final long SWEEP_MILLIS = 1000;

    private record Held(Responders.Origin origin, long deadlineMs, Lease lease) {}

    final Object owner;

    private final Relay.Common common;
    /** A client that has reconnected may answer a call of its last socket, which must not pass for one of this. */
    private final String idPrefix = Long.toString(ThreadLocalRandom.current().nextLong() >>> 1, 36) + '.';

    private final Map<String, Held> byId = new HashMap<>();
    private long lastId;
    private boolean isSweepDue;

    /** @param owner whose share of the pool they count against */
    public HeldCalls(Relay.Common common, Object owner) {
        this.common = common;
        this.owner = owner;
    }

    /**
     * False if the call is over, or is not this socket's.
     *
     * @param told if it returns true, runs once the outcome's data has left this router's hands
     */
    public boolean answer(String id, Outcome outcome, Runnable told) {
        Held held = byId.remove(id);
        if (held == null) {
            return false;
        }
        held.lease.release();
        return held.deadlineMs >= ServiceClock.nowMs() && held.origin.tell(outcome, told);
    }

    /** The socket has ended. */
    public void abandon() {
        List.copyOf(byId.keySet()).forEach(id -> answer(id, Outcome.of(Outcome.Kind.ABANDONED), () -> {}));
    }

    void hand(Call call, Responders.Origin origin, Serving.Listener socket) {
        if (call.deadlineMs() <= ServiceClock.nowMs()) {
            // The caller's own router tells it of the timeout.
            return;
        }
        String id = idPrefix + ++lastId;
        Lease lease = common.heldCalls().tryLease(owner, BYTES_EACH);
        if (lease != null && socket.offer(id, call)) {
            byId.put(id, new Held(origin, call.deadlineMs(), lease));
            sweepLater();
            return;
        }
        if (lease != null) {
            lease.release();
        }
        origin.tell(Outcome.of(Outcome.Kind.BUSY), () -> {});
    }

    private void sweepLater() {
        if (!isSweepDue && !byId.isEmpty()) {
            isSweepDue = true;
            common.loop().eventLoop().schedule(this::sweep, SWEEP_MILLIS, MILLISECONDS);
        }
    }

    private void sweep() {
        long now = ServiceClock.nowMs();
        byId.values().removeIf(held -> {
            if (held.deadlineMs < now) {
                held.lease.release();
            }
            return held.deadlineMs < now;
        });
        isSweepDue = false;
        sweepLater();
    }
}
