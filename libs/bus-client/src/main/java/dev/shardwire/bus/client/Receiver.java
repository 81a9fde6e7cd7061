package dev.shardwire.bus.client;

import dev.shardwire.bus.client.Subscription.Accepted;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Replies;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.callback.ListenerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * What takes messages, calls or jobs at one bus. It follows the bus when that moves, and comes back on whichever router the
 * client reaches.
 */
public abstract sealed class Receiver implements AutoCloseable permits Subscription, Responder, Worker {
    final Context context;
    final ListenerQueue.Recipient recipient;
    private final ReceiverListener listener;
    private final CompletableFuture<Accepted> accepted = new CompletableFuture<>();

    // Touched only on the client's loop.
    private String bus;
    private String label = "";
    private boolean partitionIsAway;
    private boolean removed;

    /** The parts of a client that its receivers use. */
    record Context(
            Callbacks callbacks,
            ReconnectingSocket socket,
            Subscriptions owner,
            Replies replies,
            Unfinished unfinished) {}

    Receiver(Context context, String bus, ReceiverListener listener) {
        this.context = context;
        this.bus = bus;
        this.listener = Objects.requireNonNull(listener, "listener");
        recipient = context.callbacks.listeners().newRecipient();
    }

    /**
     * Completes when a router has accepted it, from when on it gets what is sent. It waits out any outage, and is
     * cancelled if this is closed first. A {@link Refusal}, such as {@code not-found} or {@code unauthorized}, ends this.
     */
    public CompletableFuture<Accepted> ready() {
        return context.callbacks.copy(accepted);
    }

    @Override
    public abstract void close();

    /** The frame that asks a router for it. It is sent at once, on the open socket. */
    abstract byte[] request();

    abstract void onFrame(Frame frame);

    /** Asked while the client's listeners are behind. */
    boolean mustPauseAt(Frame frame) {
        return false;
    }

    CompletableFuture<Void> whenFreeToLeave() {
        return CompletableFuture.completedFuture(null);
    }

    /** The router no longer has it under its label. */
    void onInterrupted() {}

    abstract void onClientClosing();

    String bus() {
        return bus;
    }

    String label() {
        return label;
    }

    void relabel(String newLabel) {
        label = newLabel;
    }

    boolean wasAccepted() {
        return accepted.isDone();
    }

    boolean isRemoved() {
        return removed;
    }

    void onAccepted(Frame ok) {
        partitionIsAway = false;
        // By its id, the bus is found again even if it moves while this client is away.
        bus = Message.text(ok, "bus");
        accepted.complete(new Accepted(bus, Message.text(ok, "path")));
    }

    void onPartitionAway() {
        if (!partitionIsAway) {
            partitionIsAway = true;
            recipient.call(0, listener::onPartitionAway);
        }
    }

    void onRefused(Refusal why) {
        if (!accepted.completeExceptionally(why)) {
            boolean busIsGone = why.code().equals("not-found");
            Refusal reason = busIsGone ? new Refusal(410, "bus-gone", "The bus no longer exists.") : why;
            recipient.call(0, () -> listener.onEnded(reason));
        }
    }

    void onRemoved() {
        removed = true;
        accepted.cancel(false);
    }
}
