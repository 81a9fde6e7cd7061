package dev.shardwire.gateway.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Throttle;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import dev.shardwire.gateway.packet.Cut;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One accepted message, from its sender's queue to its outcome. */
public final class Transfer implements Throttle.Item {
    private final Cut cut;
    private final CompletableFuture<MessageStatus> outcome = new CompletableFuture<>();
    private String id;
    private State state = State.SENDING;
    private int packetsSent;
    private @Nullable Refusal failure;

    /** Dropped at the end, since a finished transfer is remembered for minutes. */
    private @Nullable PeerMessage message;

    /** Held while it waits in its sender's queue. */
    private @Nullable Lease lease;

    /** The message that its sequence says must arrive first, until this one leaves the queue. */
    private @Nullable Transfer earlier;

    Transfer(PeerMessage message) {
        this(message.id(), message.contents().cut());
        this.message = message;
    }

    private Transfer(String id, Cut cut) {
        this.id = id;
        this.cut = cut;
    }

    /** Completes on the gateway's thread; fails with a {@link Refusal}. */
    public CompletableFuture<MessageStatus> outcome() {
        return outcome;
    }

    public MessageStatus status() {
        String code = failure == null ? null : failure.code();
        String detail = failure == null ? null : failure.detail();
        return new MessageStatus(id, state, cut.packetCount(), packetsSent, cut.messageBytes(), code, detail, null);
    }

    /** Whether it still waits in its sender's queue. */
    public boolean isQueued() {
        return lease != null;
    }

    @Override
    public String target() {
        return message().envelope().target();
    }

    @Override
    public Priority priority() {
        return message().envelope().priority();
    }

    Cut packets() {
        return cut;
    }

    void addPacketsSent(int count) {
        packetsSent += count;
    }

    PeerMessage message() {
        return requireNonNull(message, "the transfer has finished");
    }

    void queued(Lease held) {
        lease = held;
    }

    void unqueued() {
        requireNonNull(lease).release();
        lease = null;
    }

    void follows(@Nullable Transfer transfer) {
        earlier = transfer;
    }

    /** The message as it leaves its sender. */
    PeerMessage depart() {
        Envelope envelope = message().envelope();
        Sequence sequence = envelope.sequence();
        if (sequence != null && earlier != null && earlier.state == State.DELIVERED) {
            // A slow throttle can take longer than Redis remembers that the earlier one arrived.
            message = message()
                    .with(envelope.sentAs(new Sequence(sequence.session(), sequence.seq(), 0), envelope.rights()));
        }
        earlier = null;
        return message();
    }

    /** All that is worth remembering of a finished transfer. The outcome of a printed one holds its packets. */
    Transfer remains() {
        if (state != State.PRINTED) {
            return this;
        }
        Transfer remains = new Transfer(id, cut);
        remains.state = state;
        remains.outcome.complete(status());
        return remains;
    }

    boolean hasFailed() {
        return state == State.FAILED;
    }

    void delivered(String deliveredId) {
        id = deliveredId;
        state = State.DELIVERED;
        message = null;
        outcome.complete(status());
    }

    void failed(Refusal refusal) {
        failure = refusal;
        state = State.FAILED;
        message = null;
        outcome.completeExceptionally(refusal);
    }

    void printed() {
        List<byte[]> packets = message().packets().toBytes();
        state = State.PRINTED;
        message = null;
        outcome.complete(new MessageStatus(id, state, cut.packetCount(), 0, cut.messageBytes(), null, null, packets));
    }
}
