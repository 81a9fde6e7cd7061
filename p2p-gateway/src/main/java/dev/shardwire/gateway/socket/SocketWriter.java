package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;
import java.util.function.Consumer;

/** Writes messages to one peer's socket, and leases what they take until they have left. */
record SocketWriter(WireSocket socket, String peer, Encoding encoding, Pool pool) {
    interface Room {
        boolean writeIfRoom(long bytes, Runnable write);
    }

    private static final Outcome.Failed BEHIND = Outcome.queueFull(Outcome.SOCKET_BEHIND);

    /** The message is under a lease already, and stays in memory in case it comes back. */
    void write(PeerMessage message, Consumer<Outcome> outcome) {
        List<byte[]> encoded = encoding.encode(message);
        int addedBytes = message.bytesAddedBy(encoded);
        if (addedBytes <= PeerMessage.OVERHEAD_BYTES) {
            writeAndConfirm(message.id(), encoded, outcome);
            return;
        }
        Lease lease = pool.tryLease(peer, addedBytes);
        if (lease == null) {
            outcome.accept(BEHIND);
            return;
        }
        writeAndConfirm(message.id(), encoded, result -> {
            lease.release();
            outcome.accept(result);
        });
    }

    /** All members share its bytes, and one lease for them. Refuses with {@code queue-full}. */
    void write(Outgoing message, String ownFields) {
        List<byte[]> encoded = encoding.encode(message, ownFields);
        long bytes = encoded.stream().mapToLong(part -> part.length).sum();
        Lease lease = pool.tryLeaseShared(peer, encoded, bytes);
        if (lease == null) {
            throw BEHIND.refusal();
        }
        if (encoding.write(encoded, socket)) {
            socket.whenWritten(written -> lease.release());
        } else {
            lease.release();
        }
    }

    /** Runs what writes a frame of about this size, and returns false instead if there is no room for it. */
    boolean writeIfRoom(long bytes, Runnable write) {
        return writeIfRoom(pool, peer, socket, bytes, write);
    }

    static boolean writeIfRoom(Pool pool, String owner, WireSocket socket, long bytes, Runnable write) {
        Lease lease = pool.tryLease(owner, bytes);
        if (lease != null) {
            write.run();
            socket.whenWritten(written -> lease.release());
        }
        return lease != null;
    }

    private void writeAndConfirm(String id, List<byte[]> encoded, Consumer<Outcome> outcome) {
        boolean queued;
        // Under the socket's monitor, a discarded confirmation means that the frame never left.
        synchronized (socket) {
            queued = encoding.write(encoded, socket);
            if (queued) {
                socket.whenWritten(new Confirmation(id, peer, outcome));
            }
        }
        if (!queued) {
            outcome.accept(new Outcome.NotHere());
        }
    }

    /** Turns what became of a message's last frame into its outcome. */
    private record Confirmation(String id, String target, Consumer<Outcome> outcome) implements WireSocket.Written {
        @Override
        public void accept(boolean written) {
            outcome.accept(written ? new Outcome.Delivered(id) : Outcome.linkLost("The target's socket closed."));
        }

        /** A certain failure frees the message's key, so that a repeat reaches the target once it is back. */
        @Override
        public void discarded() {
            outcome.accept(Outcome.peerOffline(target));
        }

        @Override
        public boolean runsOnSender() {
            return true;
        }
    }
}
