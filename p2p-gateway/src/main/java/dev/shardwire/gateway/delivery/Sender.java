package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.communication.Throttle;
import dev.shardwire.gateway.message.MessageIds;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What one sending peer has queued: in its throttle and then, for a group, at the pace of the router's log. It outlives
 * a connection, so reconnecting earns no new burst.
 */
final class Sender {
    private final MessageIds packetIds = new MessageIds();
    private final Throttle<Transfer> throttle;
    private final Throttle<GroupSend> groupPace;
    private long queuedBytes;
    private long sentAtNanos;
    private long highestStamp;

    /** When its later messages may last have begun to leave from another gateway. */
    private long doubtedAtMicros;

    Sender(Rate rate, Rate groupRate, long nowNanos) {
        throttle = new Throttle<>(rate, nowNanos);
        groupPace = new Throttle<>(groupRate, nowNanos);
    }

    void onSend(Rate rate, long nowNanos) {
        throttle.setRate(rate);
        sentAtNanos = nowNanos;
    }

    MessageIds packetIds() {
        return packetIds;
    }

    /** A message that was held up on its way here may have been overtaken through another gateway. */
    Stamp stamp(long nowMicros, long latestStamp) {
        long accepted = Math.min(nowMicros, latestStamp);
        if (accepted < Math.max(highestStamp, nowMicros - StampClock.TIMELY_MICROS)) {
            doubt(nowMicros);
        }
        highestStamp = Math.max(highestStamp, accepted);
        return new Stamp(accepted, accepted);
    }

    void doubt(long atMicros) {
        doubtedAtMicros = atMicros;
    }

    long doubtedAtMicros() {
        return doubtedAtMicros;
    }

    /** Returns true if the message passed at once; otherwise it is queued for {@link #drain}. */
    boolean offer(Transfer transfer) {
        return throttle.offer(transfer, sentAtNanos) && offerToGroupPace(transfer, sentAtNanos);
    }

    /** The messages that have passed by now. */
    List<Transfer> drain(long nowNanos) {
        List<Transfer> passed = transfersOf(groupPace.drain(nowNanos));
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

    List<Transfer> cancelGroupSends() {
        List<Transfer> cancelled = transfersOf(groupPace.cancelAll());
        throttle.targets().stream()
                .filter(Envelope::isGroup)
                .forEach(group -> cancelled.addAll(throttle.cancel(group)));
        return cancelled;
    }

    List<Transfer> cancelAll() {
        List<Transfer> cancelled = transfersOf(groupPace.cancelAll());
        cancelled.addAll(throttle.cancelAll());
        return cancelled;
    }

    /** Removes a message that is far from its turn. */
    Transfer cancelLast() {
        return throttle.queuedMessages() > 0
                ? throttle.cancelLast()
                : groupPace.cancelLast().transfer();
    }

    int queuedMessages() {
        return throttle.queuedMessages() + groupPace.queuedMessages();
    }

    long queuedBytes() {
        return queuedBytes;
    }

    void addQueuedBytes(long bytes) {
        queuedBytes += bytes;
    }

    /** Whether it has sent nothing for this long, and a new sender would behave the same. */
    boolean hasRested(long nanos, long nowNanos) {
        return nowNanos - sentAtNanos > nanos && throttle.isRested(nowNanos) && groupPace.isRested(nowNanos);
    }

    private boolean offerToGroupPace(Transfer transfer, long nowNanos) {
        return transfer.storedBytes() == Transfer.NOT_LOGGED || groupPace.offer(new GroupSend(transfer), nowNanos);
    }

    private static List<Transfer> transfersOf(List<GroupSend> sends) {
        return sends.stream().map(GroupSend::transfer).collect(Collectors.toCollection(ArrayList::new));
    }
}
