package dev.shardwire.naming.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.sync.WatchGroups.Group;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One socket's stream of syncs. While it keeps up it is live, and shares its group's frames. When it is behind it gets a
 * catch-up of its own, a part at a time as fast as it reads, so nothing piles up for a slow reader.
 */
public final class Watcher {
    private static final byte[] STALE = "{\"type\":\"stale\"}".getBytes(UTF_8);
    private static final long CONGESTED_BYTES = 1 << 20;

    /** A catch-up holds only references to the registry's own entries. */
    private static final int REFERENCE_BYTES = 4;

    private enum State {
        /** Not yet started, or waiting for a replica that can tell where its cursor lies. */
        IDLE,
        CATCHING_UP,
        LIVE,
        CLOSED
    }

    private final Watchers watchers;
    private final Outlet outlet;
    private final Object caller;
    private final Reservation reservation;
    private State state = State.IDLE;

    /** Null until it is started. */
    private @Nullable Group group;

    /** Where the client will be when it has read all that was sent. Not kept up while it is live. */
    private @Nullable Cursor cursor;

    private boolean restarted;

    Watcher(Watchers watchers, Outlet outlet, Object caller, Reservation reservation) {
        this.watchers = watchers;
        this.outlet = outlet;
        this.caller = caller;
        this.reservation = reservation;
    }

    /**
     * Call it only after the replica has tried to catch up with Redis, so that an unknown cursor really is unknown. It
     * throws a {@link Refusal}, and changes nothing, if there is no room for the watch.
     */
    public void start(Watch services, @Nullable Cursor presented) {
        if (state == State.CLOSED) {
            return;
        }
        Group joined = watchers.groups.join(services, caller);
        leaveGroup();
        group = joined;
        watchers.remember(this);
        cursor = presented;
        if (state == State.CATCHING_UP) {
            // The client must get the rest of the sync that it is reading first.
            restarted = true;
        } else {
            catchUp();
        }
    }

    public void close() {
        leaveGroup();
        watchers.forget(this);
        state = State.CLOSED;
        reservation.close();
    }

    /** @param published where the live watchers are */
    void resync(Cursor published) {
        if (state == State.LIVE) {
            fallBehind(published);
        } else if (state == State.IDLE) {
            catchUp();
        }
    }

    void onStale() {
        if (state == State.LIVE || reservation.isWaiting()) {
            outlet.send(STALE);
        }
    }

    void deliver(List<byte[]> delta, Cursor from) {
        if (outlet.unsentBytes() > CONGESTED_BYTES) {
            fallBehind(from);
        } else {
            delta.forEach(outlet::send);
        }
    }

    private void leaveGroup() {
        if (group != null) {
            group.live.remove(this);
            watchers.groups.leave(group);
            group = null;
        }
    }

    private void fallBehind(Cursor reached) {
        requireNonNull(group).live.remove(this);
        cursor = reached;
        state = State.CATCHING_UP;
        outlet.whenWritten(this::catchUp);
    }

    private void catchUp() {
        if (state == State.CLOSED) {
            return;
        }
        restarted = false;
        Catchup catchup = watchers.catchupSince(cursor, requireNonNull(group).watch);
        if (catchup == null) {
            reservation.release();
            state = State.IDLE;
            outlet.send(STALE);
            return;
        }
        state = State.CATCHING_UP;
        // A sync of one part is sent at once, so nothing is held for it.
        if (watchers.fitsOnePart(catchup) || reservation.tryTake((long) REFERENCE_BYTES * catchup.size())) {
            sendPart(watchers.framesOf(catchup));
        } else {
            reservation.await(watchers.thread, this::catchUp);
        }
    }

    private void sendPart(SyncFrames frames) {
        if (state == State.CLOSED) {
            return;
        }
        outlet.send(frames.next());
        if (frames.hasNext()) {
            outlet.whenWritten(() -> sendPart(frames));
            return;
        }
        reservation.release();
        if (!restarted) {
            cursor = frames.cursor();
        }
        if (restarted || !watchers.isLatest(frames)) {
            outlet.whenWritten(this::catchUp);
            return;
        }
        state = State.LIVE;
        requireNonNull(group).live.add(this);
        if (frames.isStale()) {
            outlet.send(STALE);
        }
    }
}
