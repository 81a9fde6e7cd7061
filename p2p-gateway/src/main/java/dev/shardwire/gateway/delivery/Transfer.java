package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Throttle;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import dev.shardwire.gateway.packet.Cut;
import dev.shardwire.wire.Refusal;
import java.util.Objects;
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
    private @Nullable Parcel parcel;

    Transfer(Parcel parcel) {
        this(parcel.id(), parcel.contents().cut());
        this.parcel = parcel;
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

    /** Whether it still waits in the throttle. */
    public boolean isQueued() {
        return state == State.SENDING && packetsSent < cut.packetCount();
    }

    @Override
    public String target() {
        return parcel().envelope().target();
    }

    @Override
    public Priority priority() {
        return parcel().envelope().priority();
    }

    @Override
    public Cut packets() {
        return cut;
    }

    @Override
    public int packetsSent() {
        return packetsSent;
    }

    @Override
    public void addPacketsSent(int count) {
        packetsSent += count;
    }

    Parcel parcel() {
        return Objects.requireNonNull(parcel, "the transfer has finished");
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
        parcel = null;
        outcome.complete(status());
    }

    void failed(Refusal refusal) {
        failure = refusal;
        state = State.FAILED;
        parcel = null;
        outcome.completeExceptionally(refusal);
    }

    void printed() {
        MessageStatus status = status().withPrinted(parcel().packets().toBytes());
        state = State.PRINTED;
        parcel = null;
        outcome.complete(status);
    }
}
