package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** The messages that wait for their senders' throttles, within a bound for each sender and one for all. */
public final class Queues {
    private final Pool pool;
    private final long maxSenderBytes;
    private final LongSupplier nanoClock;
    private final Map<Sender, Long> bytesBySender = new LinkedHashMap<>();
    private final Map<Priority, Long> bytesByPriority = new EnumMap<>(Priority.class);
    private final Map<String, Integer> messagesByTarget = new HashMap<>();

    public Queues(Pool pool, long maxSenderBytes, LongSupplier nanoClock) {
        this.pool = pool;
        this.maxSenderBytes = maxSenderBytes;
        this.nanoClock = nanoClock;
    }

    public boolean isEmpty() {
        return bytesBySender.isEmpty();
    }

    public long bytesOf(Priority priority) {
        return bytesByPriority.getOrDefault(priority, 0L);
    }

    boolean holdMessagesFor(String target) {
        return messagesByTarget.containsKey(target);
    }

    /** Refuses with {@code queue-full}. */
    void requireRoom(Sender sender, int bytes) {
        if (bytesBySender.getOrDefault(sender, 0L) + bytes > maxSenderBytes) {
            throw Outcome.queueFull("A sender may queue " + maxSenderBytes + " bytes.")
                    .refusal();
        }
        if (sender.queuedMessages() >= MessageIds.COUNT) {
            throw Outcome.queueFull("Every message id of this sender is in flight.")
                    .refusal();
        }
    }

    /** Counts a message that its sender's throttle has queued. Call {@link #evict} afterwards. */
    void add(Sender sender, Transfer transfer) {
        transfer.queued(pool.lease(sender, transfer.message().weightBytes()));
        sender.packetIds().hold(transfer.message().packetId());
        count(sender, transfer, 1);
    }

    /** Removes and returns the messages that the sender's throttle lets pass by now. */
    List<Transfer> takePassed(Sender sender) {
        return take(sender, throttled -> throttled.drain(nanoClock.getAsLong()));
    }

    List<Sender> senders() {
        return List.copyOf(bytesBySender.keySet());
    }

    /** Uncounts and returns the messages that {@code removal} takes out of the sender's throttles. */
    List<Transfer> take(Sender sender, Function<Sender, List<Transfer>> removal) {
        List<Transfer> taken = removal.apply(sender);
        for (Transfer transfer : taken) {
            transfer.unqueued();
            sender.packetIds().release(transfer.message().packetId());
            count(sender, transfer, -1);
        }
        if (sender.queuedMessages() == 0) {
            bytesBySender.remove(sender);
        }
        return taken;
    }

    /**
     * Removes and returns messages of those who hold the most, until the rest fits. A queue can take hours to drain, so
     * refusing newcomers would let those who filled the pool keep it.
     */
    List<Transfer> evict() {
        List<Transfer> evicted = new ArrayList<>();
        while (pool.isOverdrawn() && pool.largestOwner() instanceof Sender largest) {
            long half = pool.heldBytes(largest) / 2;
            while (pool.isOverdrawn() && pool.heldBytes(largest) > half) {
                evicted.addAll(take(largest, sender -> List.of(sender.cancelLast())));
            }
        }
        return evicted;
    }

    private void count(Sender sender, Transfer transfer, int sign) {
        long bytes = (long) sign * transfer.packets().messageBytes();
        bytesBySender.merge(sender, bytes, Long::sum);
        bytesByPriority.merge(transfer.priority(), bytes, Long::sum);
        messagesByTarget.merge(transfer.target(), sign, (count, change) -> count + change == 0 ? null : count + change);
    }
}
