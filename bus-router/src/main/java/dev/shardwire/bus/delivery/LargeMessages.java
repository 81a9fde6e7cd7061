package dev.shardwire.bus.delivery;

import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the large messages that sockets and feeds have yet to write. {@link Unsent#allowsMore} lets each of them take
 * one, and those that are read from Redis share no bytes. One that several do share counts once. On the state loop.
 */
public final class LargeMessages {
    private static final int SMALL_BYTES = 16 * 1024;

    private final long maxBytes;
    private final IdentityHashMap<byte[], Integer> holders = new IdentityHashMap<>();
    private final Set<Runnable> waiters = new LinkedHashSet<>();
    private long bytes;

    LargeMessages(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    public static boolean isLarge(byte[] message) {
        return message.length > SMALL_BYTES;
    }

    /** Takes all or none. Those that are held already need no room. */
    public boolean take(List<byte[]> messages) {
        if (isFull() && !messages.stream().allMatch(holders::containsKey)) {
            return false;
        }
        for (byte[] message : messages) {
            if (holders.merge(message, 1, Integer::sum) == 1) {
                bytes += message.length;
            }
        }
        return true;
    }

    public void release(List<byte[]> messages) {
        for (byte[] message : messages) {
            if (holders.computeIfPresent(message, (same, count) -> count == 1 ? null : count - 1) == null) {
                bytes -= message.length;
            }
        }
        if (!messages.isEmpty()) {
            // At once, ahead of whoever freed the room.
            wakeFirst();
        }
    }

    /** Only one at a time, since each fetches its message from Redis to find out whether it fits. */
    void wakeFirst() {
        if (!isFull() && !waiters.isEmpty()) {
            Runnable first = waiters.iterator().next();
            waiters.remove(first);
            first.run();
        }
    }

    /** One that waits already keeps its place. */
    void await(Runnable onRoom) {
        waiters.add(onRoom);
    }

    void stopAwaiting(Runnable onRoom) {
        waiters.remove(onRoom);
    }

    private boolean isFull() {
        return bytes >= maxBytes;
    }
}
