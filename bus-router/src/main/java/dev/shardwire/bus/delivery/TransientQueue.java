package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.delivery.TransientFanOut.Loss;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's transient messages. They go straight to its outlet while that has little to write. Otherwise they wait
 * here, where a newer one can replace them, and where they take no room from logged messages.
 */
final class TransientQueue {
    /** What an outlet has taken can no longer be replaced, so it is given no more than this of such messages. */
    private static final int SLOT_WINDOW_BYTES = 64 * 1024;

    private static final int MAX_BYTES = 8 << 20;
    private static final int OVERHEAD_BYTES = 384;
    private static final int MAX_EMPTIED_SLOTS = 4096;

    private record Key(Subscription subscription, TransientMessage.Slot slot) {}

    /** @param skipped how many earlier ones of its slot were lost */
    private record Waiting(long serial, Subscription subscription, TransientMessage message, long skipped) {
        @Nullable
        Key key() {
            return keyOf(subscription, message);
        }

        long bytes() {
            return OVERHEAD_BYTES + 2L * message.bytes();
        }
    }

    private final Outlet outlet;
    private final Pool pool;
    private final Runnable countDelivery;
    private final Consumer<Loss> losses;
    private final Queue<Waiting> plain = new ArrayDeque<>(0);
    private final Map<Key, Waiting> inSlots = new LinkedHashMap<>();
    /** The slots whose last message was dropped, and what their next one has to report. */
    private final Map<Key, Long> skippedOfEmptied = new LinkedHashMap<>();

    private @Nullable Lease lease;
    private long waitingBytes;
    private long serial;
    private boolean awaitsDrain;

    TransientQueue(Outlet outlet, Pool pool, Runnable countDelivery, Consumer<Loss> losses) {
        this.outlet = outlet;
        this.pool = pool;
        this.countDelivery = countDelivery;
        this.losses = losses;
    }

    void offer(Subscription subscription, TransientMessage message) {
        long skipped = waitingBytes == 0 && skippedOfEmptied.isEmpty() ? 0 : vacate(keyOf(subscription, message));
        if (subscription.isMuted()) {
            // Nothing may come before its retained values.
            drop(new Waiting(0, subscription, message, skipped));
        } else if (waitingBytes == 0 && outletHasRoomFor(message)) {
            send(subscription, message, skipped);
        } else {
            hold(new Waiting(serial++, subscription, message, skipped));
        }
        resizeLease();
    }

    /** Forgets all of a subscription that has ended. */
    void remove(Subscription subscription) {
        Predicate<Waiting> isIts = waiting -> waiting.subscription.equals(subscription);
        plain.removeIf(isIts);
        inSlots.values().removeIf(isIts);
        skippedOfEmptied.keySet().removeIf(key -> key.subscription.equals(subscription));
        waitingBytes = Stream.concat(plain.stream(), inSlots.values().stream())
                .mapToLong(Waiting::bytes)
                .sum();
        resizeLease();
    }

    void clear() {
        plain.clear();
        inSlots.clear();
        skippedOfEmptied.clear();
        waitingBytes = 0;
        resizeLease();
    }

    private static @Nullable Key keyOf(Subscription subscription, TransientMessage message) {
        TransientMessage.Slot slot = message.slot();
        return slot == null ? null : new Key(subscription, slot);
    }

    /** Empties a slot for its next message, and returns that one's {@code skipped}. It queues anew, to keep its order. */
    private long vacate(@Nullable Key key) {
        if (key == null) {
            return 0;
        }
        Waiting replaced = inSlots.get(key);
        if (replaced == null) {
            return requireNonNullElse(skippedOfEmptied.remove(key), 0L);
        }
        take(replaced);
        losses.accept(Loss.REPLACED);
        return replaced.skipped + 1;
    }

    private boolean outletHasRoomFor(TransientMessage message) {
        return outlet.memory().heldBytes() < (message.slot() == null ? outlet.transientBytes() : slotWindowBytes());
    }

    private long slotWindowBytes() {
        return Math.min(SLOT_WINDOW_BYTES, outlet.transientBytes());
    }

    private void send(Subscription subscription, TransientMessage message, long skipped) {
        if (subscription.sinkIn(outlet).offer(message, skipped)) {
            countDelivery.run();
        } else {
            drop(new Waiting(0, subscription, message, skipped));
        }
    }

    /** Makes room by dropping the oldest. A slot holds the latest of something, so those go last. */
    private void hold(Waiting next) {
        Key key = next.key();
        while (!hasRoomFor(next)) {
            Waiting oldest = plain.isEmpty() && key != null ? firstInSlots() : plain.peek();
            if (countsOutweighMessages()) {
                forgetOldestCount();
            } else if (oldest != null) {
                drop(take(oldest));
            } else {
                drop(next);
                return;
            }
        }
        if (key == null) {
            plain.add(next);
        } else {
            inSlots.put(key, next);
        }
        waitingBytes += next.bytes();
        awaitDrain();
    }

    private boolean hasRoomFor(Waiting next) {
        resizeLease();
        return waitingBytes < MAX_BYTES && pool.hasRoom(outlet.memory().owner(), next.bytes());
    }

    private void drop(Waiting lost) {
        losses.accept(Loss.SLOW_READER);
        Key key = lost.key();
        if (key != null) {
            if (skippedOfEmptied.size() == MAX_EMPTIED_SLOTS
                    || (countsOutweighMessages()
                            && !pool.hasRoom(outlet.memory().owner(), OVERHEAD_BYTES))) {
                forgetOldestCount();
            }
            skippedOfEmptied.put(key, lost.skipped + 1);
        }
    }

    /** When room is short, the counts of emptied slots may have half of it. */
    private boolean countsOutweighMessages() {
        return countBytes() > Math.max(waitingBytes, Pool.SMALL_BYTES);
    }

    private long countBytes() {
        return (long) OVERHEAD_BYTES * skippedOfEmptied.size();
    }

    private void forgetOldestCount() {
        skippedOfEmptied.remove(skippedOfEmptied.keySet().iterator().next());
    }

    private void awaitDrain() {
        if (!awaitsDrain) {
            awaitsDrain = true;
            outlet.flush();
            outlet.whenDrained(this::drain);
        }
    }

    /** A few go in any case, or a reader that is catching up on the log would never have room for one. */
    private void drain() {
        awaitsDrain = false;
        long allowedBytes = slotWindowBytes();
        for (Waiting next = first(); next != null; next = first()) {
            allowedBytes -= next.bytes();
            if (allowedBytes < 0 && !outletHasRoomFor(next.message)) {
                awaitDrain();
                break;
            }
            take(next);
            send(next.subscription, next.message, next.skipped);
        }
        resizeLease();
        outlet.flush();
    }

    private @Nullable Waiting first() {
        Waiting firstPlain = plain.peek();
        Waiting inSlot = firstInSlots();
        return firstPlain == null || (inSlot != null && inSlot.serial < firstPlain.serial) ? inSlot : firstPlain;
    }

    private @Nullable Waiting firstInSlots() {
        return inSlots.isEmpty() ? null : inSlots.values().iterator().next();
    }

    /** @param waiting one in a slot, or the first of the others */
    private Waiting take(Waiting waiting) {
        waitingBytes -= waiting.bytes();
        Key key = waiting.key();
        return key == null ? plain.remove() : requireNonNull(inSlots.remove(key));
    }

    private void resizeLease() {
        long bytes = waitingBytes + countBytes();
        if (lease == null) {
            lease = bytes == 0 ? null : pool.lease(outlet.memory().owner(), bytes);
        } else if (bytes == 0) {
            lease.release();
            lease = null;
        } else {
            lease.resize(bytes);
        }
    }
}
