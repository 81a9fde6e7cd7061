package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.callback.ListenerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One pattern on one bus. It follows the bus when that moves, and resumes on whichever router the client reaches. */
public final class Subscription implements AutoCloseable {
    private final String pattern;
    private final BusListener listener;
    private final Callbacks callbacks;
    private final ListenerQueue.Recipient recipient;
    private final Subscriptions owner;
    private final CompletableFuture<Accepted> accepted = new CompletableFuture<>();
    private volatile @Nullable String handled;

    // Touched only on the client's loop.
    private String bus;
    private String label = "";
    /** Ahead of {@link #handled} by what waits for the listener, which a new socket must not bring again. */
    private @Nullable String received;

    private boolean partitionIsAway;

    /** The bus as the router found it. */
    public record Accepted(String busId, String path) {}

    private record Subscribe(
            String sub,
            String bus,
            String pattern,
            @Nullable String after) {}

    Subscription(
            String bus,
            String pattern,
            @Nullable String after,
            BusListener listener,
            Callbacks callbacks,
            Subscriptions owner) {
        this.bus = bus;
        this.pattern = pattern;
        // Sent again after a lost socket, "now" would skip what was published meanwhile.
        this.received = after == null || after.strip().equalsIgnoreCase("now") ? null : after;
        this.handled = received;
        this.listener = Objects.requireNonNull(listener, "listener");
        this.callbacks = callbacks;
        this.recipient = callbacks.listeners().newRecipient();
        this.owner = owner;
    }

    /**
     * Completes when a router has accepted it, from when on it gets every later publish. It waits out any outage, and is
     * cancelled if the subscription is closed first. A {@link Refusal}, such as {@code not-found} or {@code
     * unauthorized}, ends the subscription.
     */
    public CompletableFuture<Accepted> ready() {
        return callbacks.copy(accepted);
    }

    /** How far the listener has come. A subscription made with it, also by a later process, gets what follows. */
    public Optional<String> cursor() {
        return Optional.ofNullable(handled);
    }

    /** The listener is not called again. If another thread is calling it now, this waits up to a second for that. */
    @Override
    public void close() {
        recipient.close();
        callbacks.onLoop(() -> owner.remove(this));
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

    boolean hasBacklog() {
        return !Objects.equals(received, handled);
    }

    byte[] request() {
        return Json.frame("subscribe", new Subscribe(label, bus, pattern, received));
    }

    void onAccepted(Frame ok) {
        partitionIsAway = false;
        // By its id, the bus is found again even if it moves while this client is away.
        bus = Message.text(ok, "bus");
        if (received == null) {
            received = ok.text("cursor");
            handled = received;
        }
        accepted.complete(new Accepted(bus, Message.text(ok, "path")));
    }

    void onFrame(Frame frame) {
        String cursor = frame.text("cursor");
        if (cursor == null) {
            return;
        }
        // Copied out now: a frame that waited would keep its whole batch in memory.
        Message message = frame.type().equals("message") ? Message.of(frame) : null;
        boolean isGap = message == null && frame.type().equals("gap");
        received = cursor;
        recipient.call(frame.sizeBytes(), () -> {
            try {
                if (message != null) {
                    listener.onMessage(message);
                } else if (isGap) {
                    listener.onGap();
                }
            } finally {
                handled = cursor;
            }
        });
    }

    void onPartitionAway() {
        if (!partitionIsAway) {
            partitionIsAway = true;
            recipient.call(0, listener::onPartitionAway);
        }
    }

    void onRefused(Refusal why) {
        if (!accepted.completeExceptionally(why)) {
            Refusal reason = why.status() == 404 ? new Refusal(410, "bus-gone", "The bus no longer exists.") : why;
            recipient.call(0, () -> listener.onEnded(reason));
        }
    }

    void onRemoved() {
        accepted.cancel(false);
    }
}
