package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Takes each message from its acceptance to exactly one outcome: it is stamped, passes its sender's throttle or waits in
 * the {@link Queues} for that, and leaves through the {@link TargetLanes}.
 */
public final class Dispatcher {
    public static final Duration KEY_MEMORY = Duration.ofMinutes(5);

    /** Hears the outcome of each accepted message. */
    public interface Listener {
        void delivered(int packetCount);

        void failed(String id, Refusal refusal);
    }

    private final String gatewayId;
    private final Senders senders;
    private final Queues queues;
    private final RecentTransfers repeatable;
    private final Directory directory;
    private final Destination targets;
    private final Listener listener;
    private final Set<String> beingChecked = new HashSet<>();
    private long lastNumber;
    private int unfinished;

    /**
     * @param repeatable remembers messages for {@link #KEY_MEMORY}
     * @param routing the pool for messages that wait until their target is found
     */
    public Dispatcher(
            String gatewayId,
            Senders senders,
            Queues queues,
            RecentTransfers repeatable,
            Directory directory,
            Pool routing,
            Listener listener) {
        this.gatewayId = gatewayId;
        this.senders = senders;
        this.queues = queues;
        this.repeatable = repeatable;
        this.directory = directory;
        this.listener = listener;
        targets = new TargetLanes(directory, routing, senders::renewStamp);
    }

    /**
     * A repeat gets the earlier transfer, unless that failed. Refuses with {@code queue-full}.
     *
     * @param latestStamp the one that its socket gave it, or the {@link StampClock#limit} of a post
     */
    public Transfer send(Envelope envelope, Contents contents, Rate rate, long latestStamp) {
        String name = envelope.repeatName();
        Transfer earlier = name == null ? null : repeatable.get(name);
        if (earlier != null && !earlier.hasFailed()) {
            return earlier;
        }
        Sender sender = senders.sending(envelope.sender(), rate);
        queues.requireRoom(sender, contents.cut().messageBytes());
        Transfer transfer = new Transfer(accept(sender, envelope, contents, latestStamp));
        if (name != null) {
            repeatable.put(name, transfer);
        }
        if (envelope.via() == Interface.PRINT) {
            transfer.printed();
            return transfer;
        }
        unfinished++;
        if (envelope.via() == Interface.RELAY) {
            transfer.addPacketsSent(transfer.packets().packetCount());
            handOver(transfer, targets);
        } else if (sender.offer(transfer)) {
            handOver(transfer, targets);
        } else {
            enqueue(sender, transfer);
        }
        return transfer;
    }

    /** Charges the sender's throttle for what is never queued. False if its budget is spent. */
    public boolean payAtOnce(String sender, Contents contents, Rate rate) {
        return senders.sending(sender, rate).payAtOnce(contents.cut());
    }

    /** Lets the throttles pass what they have earned since the last tick. */
    public void tick() {
        queues.senders().forEach(this::handOverPassed);
    }

    /** Call when an unhosted peer has connected to another gateway. */
    public void onSenderMoved(String peer) {
        senders.doubt(peer);
        // A player who left a backlog on each gateway in turn would fill the router's log at many times its pace.
        cancel(
                peer,
                Envelope::isGroup,
                Outcome.linkLost("The sender moved to another gateway before the message was through."));
    }

    /** Fails what this peer has queued for these targets. */
    public void cancel(String peer, Predicate<String> targets, Outcome.Failed why) {
        Sender sender = senders.find(peer);
        if (sender != null) {
            fail(queues.take(sender, queued -> queued.cancelIf(targets)), why);
        }
    }

    /** Fails and frees what is queued for this target, if it has really gone and not just moved. */
    public void checkTarget(String target) {
        if (!queues.holdMessagesFor(target) || directory.find(target) != null || !beingChecked.add(target)) {
            return;
        }
        directory.lookUp(target).whenComplete((found, failure) -> {
            beingChecked.remove(target);
            // If the look-up failed, the lane asks again once a message has passed the throttle.
            if (failure == null && found.isEmpty() && directory.find(target) == null) {
                for (Sender sender : queues.senders()) {
                    handOver(queues.take(sender, queued -> queued.cancelFor(target)), directory.nowhere());
                }
            }
        });
    }

    /** Fails all that is still queued. */
    public void stop() {
        Outcome stopped = Outcome.linkLost("The gateway stopped before the message was through.");
        for (Sender sender : queues.senders()) {
            fail(queues.take(sender, queued -> queued.cancelIf(target -> true)), stopped);
        }
    }

    public int unfinished() {
        return unfinished;
    }

    private PeerMessage accept(Sender sender, Envelope envelope, Contents contents, long latestStamp) {
        Sequence sequence = envelope.sequence();
        String id = sequence != null ? sequence.messageId() : gatewayId + "-" + ++lastNumber;
        int packetId = contents.packetId() != Contents.NO_PACKET_ID
                ? contents.packetId()
                : sender.packetIds().next();
        return new PeerMessage(id, envelope, packetId, contents, sender.stamp(latestStamp));
    }

    private void enqueue(Sender sender, Transfer transfer) {
        Envelope envelope = transfer.message().envelope();
        Sequence sequence = envelope.sequence();
        transfer.follows(sequence == null ? null : repeatable.get(sequence.earlierMessageId()));
        queues.add(sender, transfer);
        handOverPassed(sender);
        List<Transfer> evicted = queues.evict();
        if (!evicted.isEmpty()) {
            fail(evicted, Outcome.queueFull("This gateway's queues are full, and this sender held the most."));
        }
        // The sender should not wait out a long transfer to learn that nobody is there.
        checkTarget(envelope.target());
    }

    /** Their stamps have aged in the queue. */
    private void handOverPassed(Sender sender) {
        handOver(
                queues.takePassed(sender), (message, outcome) -> targets.deliver(senders.renewStamp(message), outcome));
    }

    private void fail(List<Transfer> transfers, Outcome failure) {
        handOver(transfers, (message, outcome) -> outcome.accept(failure));
    }

    private void handOver(List<Transfer> transfers, Destination destination) {
        transfers.forEach(transfer -> handOver(transfer, destination));
    }

    /** The message stops counting against its sender here, so a target that never reads cannot clog the queue. */
    private void handOver(Transfer transfer, Destination destination) {
        PeerMessage message = transfer.depart();
        String id = message.id();
        destination.deliver(message, outcome -> {
            unfinished--;
            if (outcome instanceof Outcome.Delivered delivered) {
                listener.delivered(transfer.packets().packetCount());
                transfer.delivered(delivered.id());
            } else {
                Refusal refusal = ((Outcome.Failed) outcome).refusal();
                listener.failed(id, refusal);
                transfer.failed(refusal);
            }
        });
    }
}
