package dev.shardwire.server.web.socket;

import dev.shardwire.wire.socket.WireSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Slows a fast sender: its socket is not read while too many of its bytes await an answer. */
final class ReadWindow {
    private static final int SOCKET_BYTES = 4 << 20;
    /** Past this, over all sockets, each gets one read at a time. */
    private static final long REPLICA_BYTES = Runtime.getRuntime().maxMemory() / 8;

    /** Roughly what the objects behind a request weigh, and then its answer. */
    private static final int REQUEST_OVERHEAD_BYTES = 256;

    private static final int UNREAD_ANSWER_BYTES = 256 * 1024;

    private final WireSocket socket;
    private final AtomicLong replicaBytes;
    private long bytes;
    private boolean paused;
    private @Nullable CompletableFuture<Void> emptied;

    ReadWindow(WireSocket socket, AtomicLong replicaBytes) {
        this.socket = socket;
        this.replicaBytes = replicaBytes;
    }

    /** The room that one text takes. Its requests all refer to it, so it is freed with the last of them. */
    final class Share {
        private final int count;
        private final AtomicInteger open;

        private Share(int count, int requests) {
            this.count = count;
            this.open = new AtomicInteger(requests);
        }

        void done() {
            if (open.decrementAndGet() > 0) {
                return;
            }
            if (socket.unsentBytes() > UNREAD_ANSWER_BYTES) {
                // A sender that does not read its answers must not earn more of them.
                socket.whenWritten(written -> release(count));
            } else {
                release(count);
            }
        }
    }

    Share take(int textBytes, int requests) {
        int count = textBytes + requests * REQUEST_OVERHEAD_BYTES;
        take(count);
        return new Share(count, requests);
    }

    private synchronized void take(int count) {
        bytes += count;
        boolean replicaFull = replicaBytes.addAndGet(count) > REPLICA_BYTES;
        if (!paused && bytes > 0 && (bytes > SOCKET_BYTES || replicaFull)) {
            paused = true;
            socket.setReading(false);
        }
    }

    private synchronized void release(int count) {
        bytes -= count;
        boolean replicaFull = replicaBytes.addAndGet(-count) > REPLICA_BYTES;
        if (paused && bytes <= (replicaFull ? 0 : SOCKET_BYTES / 2)) {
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
