package dev.shardwire.naming.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One socket's stream of syncs. While it keeps up it is live, and shares its group's frames. When it is behind it gets a
 * catch-up of its own, a part at a time as fast as it reads, so nothing piles up for a slow reader.
 */
public final class Watcher {
    private static final byte[] STALE = "{\"type\":\"stale\"}".getBytes(UTF_8);
    private static final long CONGESTED_BYTES = 1 << 20;

    private enum State {
        /** Not yet started, or waiting for a replica that can tell where its cursor lies. */
        IDLE,
        CATCHING_UP,
        LIVE,
        CLOSED
    }

    private final Watchers watchers;
    private final Turns turns;
    private final Outlet outlet;
    private State state = State.IDLE;
    private Watch watch = Watch.DEFAULT;

    /** Where the client will be when it has read all that was sent. Not kept up while it is live. */
    private @Nullable Cursor cursor;

    private boolean restarted;

    Watcher(Watchers watchers, Turns turns, Outlet outlet) {
        this.watchers = watchers;
        this.turns = turns;
        this.outlet = outlet;
    }

    /** Call it only after the replica has tried to catch up with Redis, so that an unknown cursor really is unknown. */
    public void start(Watch services, @Nullable Cursor presented) {
        if (state == State.CLOSED) {
            return;
        }
        watchers.leaveGroup(this, watch);
        watchers.remember(this);
        watch = services;
        cursor = presented;
        if (state == State.CATCHING_UP) {
            // The client must get the rest of the sync that it is reading first.
            restarted = true;
        } else {
            catchUp();
        }
    }

    public void close() {
        watchers.leaveGroup(this, watch);
        watchers.forget(this);
        state = State.CLOSED;
        turns.end(this);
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
        if (state == State.LIVE || turns.isWaiting(this)) {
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

    private void fallBehind(Cursor reached) {
        watchers.leaveGroup(this, watch);
        cursor = reached;
        state = State.CATCHING_UP;
        outlet.whenWritten(this::catchUp);
    }

    void catchUp() {
        if (state == State.CLOSED) {
            return;
        }
        restarted = false;
        Catchup catchup = watchers.catchupSince(cursor, watch);
        if (catchup == null) {
            state = State.IDLE;
            outlet.send(STALE);
        } else {
            state = State.CATCHING_UP;
            if (turns.take(this, catchup.entries().size() + catchup.tombstones().size())) {
                sendPart(watchers.framesOf(catchup));
            }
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
        turns.end(this);
        if (!restarted) {
            cursor = frames.cursor();
        }
        if (restarted || !watchers.isLatest(frames)) {
            outlet.whenWritten(this::catchUp);
            return;
        }
        state = State.LIVE;
        watchers.joinGroup(this, watch);
        if (frames.isStale()) {
            outlet.send(STALE);
        }
    }
}
