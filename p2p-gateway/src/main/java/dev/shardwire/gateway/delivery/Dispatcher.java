package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Accepts messages, runs each sender's throttle, and gives every accepted message exactly one outcome. */
public final class Dispatcher {
    public static final Duration KEY_MEMORY = Duration.ofMinutes(5);

    /** A sender with fewer keys than this is not what used up the total, and is spared. */
    private static final int MODEST_KEYS = 100;

    private static final long SENDER_MEMORY_NANOS = Duration.ofMinutes(1).toNanos();

    /**
     * @param maxQueuedBytes for one sender
     * @param maxTotalBytes for all of them
     * @param maxRemembered finished messages with a key
     * @param maxKeys that one sender uses in {@link #KEY_MEMORY}
     * @param maxTotalKeys that all of them use in that time
     */
    public record Caps(long maxQueuedBytes, long maxTotalBytes, int maxRemembered, int maxKeys, int maxTotalKeys) {}

    /** Hears the outcome of each accepted message. */
    public interface Listener {
        void delivered(int packetCount);

        void failed(String id, Refusal refusal);
    }

    private final String gatewayId;
    private final Caps caps;
    private final Directory directory;
    private final Courier courier;
    private final LongSupplier nanoClock;
    private final Listener listener;
    private final Recent keyed;
    private final Map<String, Sender> senders = new HashMap<>();
    private final Set<Sender> backlogged = new LinkedHashSet<>();
    private final Map<Priority, Long> queuedBytes = new EnumMap<>(Priority.class);
    private final Set<String> beingChecked = new HashSet<>();
    private final KeyCount allKeys = new KeyCount();
    private long totalWeightBytes;
    private long lastNumber;
    private int unfinished;

    public Dispatcher(String gatewayId, Caps caps, Directory directory, LongSupplier nanoClock, Listener listener) {
        this.gatewayId = gatewayId;
        this.caps = caps;
        this.directory = directory;
        this.nanoClock = nanoClock;
        this.listener = listener;
        courier = new Courier(directory, caps.maxQueuedBytes());
        keyed = new Recent(KEY_MEMORY, caps.maxRemembered(), nanoClock);
    }

    /** The gateway that accepted the message with this id. */
    public static String gatewayOf(String messageId) {
        return messageId.substring(0, Math.max(0, messageId.lastIndexOf('-')));
    }

    /** A repeat of a key gets the earlier transfer, unless that failed. Refuses with {@code queue-full}. */
    public Transfer send(Envelope envelope, Contents contents, Interface via, Rate rate) {
        String key = via == Interface.PRINT ? null : envelope.scopedKey();
        Transfer earlier = key == null ? null : keyed.get(key);
        if (earlier != null && !earlier.hasFailed()) {
            return earlier;
        }
        Sender sender = admit(envelope, contents.cut().messageBytes(), rate);
        if (key != null) {
            countKey(sender);
        }
        Transfer transfer = start(sender, envelope, sender.ids.take(), contents, via);
        if (key != null) {
            keyed.put(key, transfer);
        }
        return transfer;
    }

    /** Sends packets that a peer cut itself. */
    public Transfer send(Envelope envelope, int packetId, Contents contents, Rate rate) {
        return start(
                admit(envelope, contents.cut().messageBytes(), rate), envelope, packetId, contents, Interface.NETWORK);
    }

    /** Lets the throttles pass what they have earned since the last tick. */
    public void tick() {
        for (Sender sender : List.copyOf(backlogged)) {
            drain(sender);
        }
    }

    public void forgetIdleSenders() {
        long now = nanoClock.getAsLong();
        senders.values()
                .removeIf(sender -> now - sender.activeAtNanos > SENDER_MEMORY_NANOS
                        && sender.throttle.isRested(now)
                        && sender.keys.at(now) == 0);
    }

    /** Fails and frees what is queued for this target, if it has really gone and not just moved. */
    public void checkTarget(String target) {
        if (backlogged.isEmpty() || directory.find(target) != null || !beingChecked.add(target)) {
            return;
        }
        directory.lookUp(target).whenComplete((found, failure) -> {
            beingChecked.remove(target);
            // If the look-up failed, the courier asks again once a message has passed the throttle.
            if (failure == null && found.isEmpty() && directory.find(target) == null) {
                cancel(sender -> sender.throttle.cancel(target), directory.nowhere());
            }
        });
    }

    /** Fails all that is still queued. */
    public void stop() {
        Outcome stopped = Outcome.linkLost("The gateway stopped before the message was through.");
        cancel(sender -> sender.throttle.cancelAll(), (parcel, outcome) -> outcome.accept(stopped));
    }

    public boolean hasBacklog() {
        return !backlogged.isEmpty();
    }

    public int unfinished() {
        return unfinished;
    }

    public long queuedBytes(Priority priority) {
        return queuedBytes.getOrDefault(priority, 0L);
    }

    private Sender admit(Envelope envelope, int bytes, Rate rate) {
        long now = nanoClock.getAsLong();
        Sender sender = senders.computeIfAbsent(envelope.sender(), unused -> new Sender(rate, now));
        sender.throttle.setRate(rate);
        sender.activeAtNanos = now;
        long queued = sender.queuedBytes + bytes;
        int messages = sender.throttle.queuedMessages();
        if (queued > caps.maxQueuedBytes()) {
            throw Outcome.queueFull("A sender may queue " + caps.maxQueuedBytes() + " bytes.")
                    .refusal();
        }
        if (messages >= MessageIds.COUNT) {
            throw Outcome.queueFull("Every message id of this sender is in flight.")
                    .refusal();
        }
        return sender;
    }

    private void countKey(Sender sender) {
        long now = sender.activeAtNanos;
        int own = sender.keys.at(now);
        if (own >= caps.maxKeys() || (own >= MODEST_KEYS && allKeys.at(now) >= caps.maxTotalKeys())) {
            throw Refusal.tooMany("Too many keys were used in 5 minutes (shardwire.gateway."
                    + (own >= caps.maxKeys() ? "max-keys" : "max-total-keys") + "). Send later, or without a 'key'.");
        }
        sender.keys.add(now);
        allKeys.add(now);
    }

    private Transfer start(Sender sender, Envelope envelope, int packetId, Contents contents, Interface via) {
        Envelope addressed = via == Interface.RELAY
                ? new Envelope(envelope.sender(), envelope.sender(), envelope.priority(), envelope.key())
                : envelope;
        Transfer transfer = new Transfer(new Parcel(gatewayId + "-" + ++lastNumber, addressed, packetId, contents));
        if (via == Interface.PRINT) {
            sender.ids.release(packetId);
            transfer.printed();
            return transfer;
        }
        unfinished++;
        if (via == Interface.RELAY) {
            transfer.addPacketsSent(transfer.packets().packetCount());
            handOver(sender, transfer, courier);
        } else if (sender.throttle.offer(transfer, sender.activeAtNanos)) {
            handOver(sender, transfer, courier);
        } else {
            account(sender, transfer, 1);
            backlogged.add(sender);
            drain(sender);
            makeRoom();
            // The sender should not wait out a long transfer to learn that nobody is there.
            checkTarget(envelope.target());
        }
        return transfer;
    }

    /** A full gateway fails the messages of whoever holds the most, so that those who filled it hurt nobody else. */
    private void makeRoom() {
        while (totalWeightBytes > caps.maxTotalBytes()) {
            Sender largest = Collections.max(backlogged, Comparator.comparingLong(sender -> sender.weightBytes));
            Outcome full = Outcome.queueFull("This gateway's queues are full, and this sender held the most.");
            long half = largest.weightBytes / 2;
            while (totalWeightBytes > caps.maxTotalBytes() && largest.weightBytes > half) {
                dequeue(largest, List.of(largest.throttle.cancelLast()), (parcel, outcome) -> outcome.accept(full));
            }
        }
    }

    private void drain(Sender sender) {
        dequeue(sender, sender.throttle.drain(nanoClock.getAsLong()), courier);
    }

    private void cancel(Function<Sender, List<Transfer>> removal, Destination destination) {
        for (Sender sender : List.copyOf(backlogged)) {
            dequeue(sender, removal.apply(sender), destination);
        }
    }

    private void dequeue(Sender sender, List<Transfer> transfers, Destination destination) {
        if (sender.throttle.queuedMessages() == 0) {
            backlogged.remove(sender);
        }
        // All are accounted for first, because an outcome may start another send at once.
        transfers.forEach(transfer -> account(sender, transfer, -1));
        transfers.forEach(transfer -> handOver(sender, transfer, destination));
    }

    private void account(Sender sender, Transfer transfer, int sign) {
        long bytes = (long) sign * transfer.packets().messageBytes();
        sender.queuedBytes += bytes;
        queuedBytes.merge(transfer.priority(), bytes, Long::sum);
        long weight = (long) sign * transfer.parcel().weightBytes();
        sender.weightBytes += weight;
        totalWeightBytes += weight;
    }

    /** The message stops counting against its sender here, so a target that never reads cannot clog the queue. */
    private void handOver(Sender sender, Transfer transfer, Destination destination) {
        Parcel parcel = transfer.parcel();
        String id = parcel.id();
        sender.ids.release(parcel.packetId());
        destination.deliver(parcel, outcome -> {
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
