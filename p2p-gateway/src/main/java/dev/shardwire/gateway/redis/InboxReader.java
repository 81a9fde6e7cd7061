package dev.shardwire.gateway.redis;

import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One socket's or feed's reading of an inbox. Its latest page is under a lease. Use it on the state loop. */
public final class InboxReader {
    private final Inboxes inboxes;
    private final Pool pool;
    private final Executor loop;
    private final String peer;

    /** For the latest page, or for the room that a large message waits for. */
    private @Nullable Lease lease;

    private Runnable onRoom = () -> {};
    private boolean awaitsRoom;
    private boolean hasItsTurn;
    private boolean closed;

    public InboxReader(Inboxes inboxes, Pool pool, Executor loop, String peer) {
        this.inboxes = inboxes;
        this.pool = pool;
        this.loop = loop;
        this.peer = peer;
    }

    /**
     * Call it once the page before has been written.
     *
     * @param onRoom called if the page is empty for want of room, once there is some
     */
    public CompletableFuture<Inboxes.Page> read(InboxCursor after, int limit, Runnable onRoom) {
        this.onRoom = onRoom;
        // New mail makes it read again, which must not cost it its place in line.
        if (!awaitsRoom) {
            hold(null);
        }
        return inboxes.read(after, limit, this::roomBytes).whenComplete((page, failure) -> {
            if (failure != null || closed) {
                hold(null);
            } else if (page.messages().isEmpty() && page.more()) {
                awaitRoom();
            } else {
                hold(page.messages().isEmpty() ? null : pool.lease(peer, page.bytes()));
            }
        });
    }

    public void close() {
        closed = true;
        hold(null);
    }

    private void awaitRoom() {
        if (!awaitsRoom) {
            awaitsRoom = true;
            lease = pool.await(peer, Inboxes.PAGE_BYTES, loop, () -> {
                hasItsTurn = true;
                onRoom.run();
            });
        }
    }

    /** A small page always has room, so that stalled readers of an inbox do not keep its other readers from small mail. */
    private int roomBytes() {
        if (hasItsTurn || pool.hasRoom(peer, Inboxes.PAGE_BYTES)) {
            return Integer.MAX_VALUE;
        }
        return (int) Math.max(Pool.SMALL_BYTES, pool.roomBytes(peer));
    }

    private void hold(@Nullable Lease next) {
        if (lease != null) {
            lease.release();
        }
        lease = next;
        awaitsRoom = false;
        hasItsTurn = false;
    }
}
