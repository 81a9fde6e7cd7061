package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.communication.Throttle;
import dev.shardwire.gateway.communication.Transmission;
import dev.shardwire.gateway.message.MessageIds;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * What one sending peer has queued: in its throttle and then, for a group, at the pace of the router's log. It outlives
 * a connection, so reconnecting earns no new burst.
 */
final class Sender {
    private static final long MEMORY_NANOS = Duration.ofMinutes(1).toNanos();

    private final StampClock clock;
    private final MessageIds packetIds = new MessageIds();
    private final Throttle<Transfer> throttle;
    private final Throttle<Transfer> groupPace;
    private long sentAtNanos;
    private long highestStamp;

    /** When its later messages may last have begun to leave from another gateway. */
    private long doubtedAtMicros;

    Sender(Rate rate, Rate groupRate, long nowNanos, StampClock clock) {
        this.clock = clock;
        throttle = new Throttle<>(rate, nowNanos, Transfer::addPacketsSent);
        groupPace = new Throttle<>(groupRate, nowNanos, (transfer, pieces) -> {});
        // It may have been forgotten, with a doubt about the messages that it sent until then.
        doubtedAtMicros = clock.nowMicros() - MEMORY_NANOS / 1000;
    }

    void onSend(Rate rate, long nowNanos) {
        throttle.setRate(rate);
        sentAtNanos = nowNanos;
    }

    MessageIds packetIds() {
        return packetIds;
    }

    /** A message that was held up on its way here may have been overtaken through another gateway. */
    Stamp stamp(long latestStamp) {
        long nowMicros = clock.next();
        long accepted = Math.min(nowMicros, latestStamp);
        if (accepted < Math.max(highestStamp, nowMicros - StampClock.TIMELY_MICROS)) {
            doubtedAtMicros = nowMicros;
        }
        highestStamp = Math.max(highestStamp, accepted);
        return clock.renewAsLastRead(new Stamp(accepted, accepted), doubtedAtMicros);
    }

    /** Call when its next messages may leave from another gateway. */
    void doubt() {
        doubtedAtMicros = clock.next();
    }

    /** Marks the stamp as current, unless this sender has been doubted since it was given. */
    Stamp renew(Stamp stamp) {
        return clock.renew(stamp, doubtedAtMicros);
    }

    /** Returns true if the message passed at once; otherwise it is queued for {@link #drain}. */
    boolean offer(Transfer transfer) {
        return throttle.offer(transfer, transfer.packets(), sentAtNanos) && offerToGroupPace(transfer, sentAtNanos);
    }

    boolean payAtOnce(Transmission packets) {
        return throttle.payAtOnce(packets, sentAtNanos);
    }

    /** The messages that have passed by now. */
    List<Transfer> drain(long nowNanos) {
        List<Transfer> passed = groupPace.drain(nowNanos);
        for (Transfer transfer : throttle.drain(nowNanos)) {
            if (offerToGroupPace(transfer, nowNanos)) {
                passed.add(transfer);
            }
        }
        return passed;
    }

    List<Transfer> cancelFor(String peer) {
        return throttle.cancel(peer);
    }

    List<Transfer> cancelIf(Predicate<String> target) {
        List<Transfer> cancelled = groupPace.cancelIf(target);
        cancelled.addAll(throttle.cancelIf(target));
        return cancelled;
    }

    /** Removes a message that is far from its turn. */
    Transfer cancelLast() {
        return throttle.queuedMessages() > 0 ? throttle.cancelLast() : groupPace.cancelLast();
    }

    int queuedMessages() {
        return throttle.queuedMessages() + groupPace.queuedMessages();
    }

    /** Whether it has sent nothing for a minute, and a new sender would behave the same. */
    boolean hasRested(long nowNanos) {
        return nowNanos - sentAtNanos > MEMORY_NANOS && throttle.isRested(nowNanos) && groupPace.isRested(nowNanos);
    }

    private boolean offerToGroupPace(Transfer transfer, long nowNanos) {
        PeerMessage message = transfer.message();
        return !message.envelope().isForGroup() || groupPace.offer(transfer, GroupCost.of(message), nowNanos);
    }
}
