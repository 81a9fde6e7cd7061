package dev.shardwire.server.web.socket;

import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.Paced;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Slows a fast sender: its socket is not read while too many of its bytes await an answer. Once its owner has used up its
 * share of the pool, it gets one read at a time.
 */
public final class ReadWindow {
    private static final int SOCKET_BYTES = 4 << 20;

    /** Roughly what the objects behind a request weigh, and then its answer. */
    private static final int REQUEST_OVERHEAD_BYTES = 256;

    private static final int UNREAD_ANSWER_BYTES = 256 * 1024;

    private final Paced socket;
    private final Pool memory;
    private final Object owner;
    private long bytes;
    private boolean paused;
    private @Nullable CompletableFuture<Void> emptied;

    ReadWindow(Paced socket, Pool memory, Object owner) {
        this.socket = socket;
        this.memory = memory;
        this.owner = owner;
    }

    /** The room that one text takes. Its requests all refer to it, so it is freed with the last of them. */
    public final class Share {
        private final int count;
        private final Lease lease;
        private final AtomicInteger open;

        private Share(int count, Lease lease, int requests) {
            this.count = count;
            this.lease = lease;
            this.open = new AtomicInteger(requests);
        }

        public void done() {
            if (open.decrementAndGet() > 0) {
                return;
            }
            if (socket.unsentBytes() > UNREAD_ANSWER_BYTES) {
                // A sender that does not read its answers must not earn more of them.
                socket.whenWritten(written -> release(this));
            } else {
                release(this);
            }
        }
    }

    /** A run is one request, which weighs as much as the frames that it stands for. */
    Share takeForRun(Run run) {
        long weight = run.textBytes() + (long) run.size() * REQUEST_OVERHEAD_BYTES;
        return take((int) Math.min(weight, run.sizeBytes() + 2L * SOCKET_BYTES), 1);
    }

    public Share take(int textBytes, int requests) {
        return take(textBytes, requests, requests);
    }

    /** For frames of which some have been joined into one request. */
    Share take(int textBytes, int frames, int requests) {
        int count = textBytes + frames * REQUEST_OVERHEAD_BYTES;
        Lease lease = memory.tryLease(owner, count);
        add(count, lease == null);
        // The text has been read already, so it counts either way.
        return new Share(count, lease == null ? memory.lease(owner, count) : lease, requests);
    }

    private synchronized void add(int count, boolean overShare) {
        bytes += count;
        if (!paused && (bytes > SOCKET_BYTES || overShare)) {
            paused = true;
            socket.setReading(false);
        }
    }

    private synchronized void release(Share share) {
        bytes -= share.count;
        share.lease.release();
        if (paused && bytes <= (memory.hasRoom(owner, share.count) ? SOCKET_BYTES / 2 : 0)) {
            paused = false;
            socket.setReading(true);
        }
        if (bytes == 0 && emptied != null) {
            emptied.complete(null);
        }
    }

    /** Completes when nothing awaits an answer. */
    synchronized CompletableFuture<Void> emptied() {
        emptied = bytes == 0 ? CompletableFuture.completedFuture(null) : new CompletableFuture<>();
        return emptied;
    }
}
