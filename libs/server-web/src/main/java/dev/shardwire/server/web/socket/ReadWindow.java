package dev.shardwire.server.web.socket;

import dev.shardwire.wire.socket.WireSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Slows a fast sender: its socket is not read while too many of its bytes await an answer. */
final class ReadWindow {
    private static final int SOCKET_BYTES = 4 << 20;
    /** Past this, over all sockets, each gets one read at a time. */
    private static final long REPLICA_BYTES = Runtime.getRuntime().maxMemory() / 8;

    private final WireSocket socket;
    private final AtomicLong replicaBytes;
    private long bytes;
    private boolean paused;
    private @Nullable CompletableFuture<Void> emptied;

    ReadWindow(WireSocket socket, AtomicLong replicaBytes) {
        this.socket = socket;
        this.replicaBytes = replicaBytes;
    }

    synchronized void take(int count) {
        bytes += count;
        boolean replicaFull = replicaBytes.addAndGet(count) > REPLICA_BYTES;
        if (!paused && bytes > 0 && (bytes > SOCKET_BYTES || replicaFull)) {
            paused = true;
            socket.setReading(false);
        }
    }

    synchronized void release(int count) {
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
