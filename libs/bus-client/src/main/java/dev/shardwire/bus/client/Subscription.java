package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pattern on one bus. It follows the bus when that moves, and resumes on whichever router the client reaches. */
public final class Subscription implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Subscription.class);

    private final String label;
    private final String pattern;
    private final BusListener listener;
    private final Consumer<Subscription> onClose;
    private final CompletableFuture<Accepted> accepted = new CompletableFuture<>();
    private String bus;
    private volatile @Nullable String cursor;
    private volatile boolean closed;

    /** The bus as the router found it. */
    public record Accepted(String busId, String path) {}

    private record Subscribe(
            String sub,
            String bus,
            String pattern,
            @Nullable String after) {}

    Subscription(
            String label,
            String bus,
            String pattern,
            @Nullable String after,
            BusListener listener,
            Consumer<Subscription> onClose) {
        this.label = label;
        this.bus = bus;
        this.pattern = pattern;
        // Sent again after a lost socket, "now" would skip what was published meanwhile.
        this.cursor = after == null || after.strip().equalsIgnoreCase("now") ? null : after;
        this.listener = listener;
        this.onClose = onClose;
    }

    /**
     * Completes when a router has accepted it, from when on it gets every later publish. It waits out any outage, fails
     * with a {@link Refusal} such as {@code not-found}, and is cancelled if the subscription is closed first.
     */
    public CompletableFuture<Accepted> ready() {
        return accepted.copy();
    }

    /** How far the listener has come. A subscription made with it, also by a later process, gets what follows. */
    public Optional<String> cursor() {
        return Optional.ofNullable(cursor);
    }

    @Override
    public void close() {
        closed = true;
        onClose.accept(this);
    }

    String label() {
        return label;
    }

    boolean wasAccepted() {
        return accepted.isDone();
    }

    byte[] request() {
        return Json.frame("subscribe", new Subscribe(label, bus, pattern, cursor));
    }

    void onAccepted(Frame ok) {
        // By its id, the bus is found again even if it moves while this client is away.
        bus = Message.text(ok, "bus");
        if (cursor == null) {
            cursor = ok.text("cursor");
        }
        accepted.complete(new Accepted(bus, Message.text(ok, "path")));
    }

    void onFrame(Frame frame) {
        if (closed) {
            return;
        }
        try {
            switch (frame.type()) {
                case "message" -> listener.onMessage(Message.of(frame));
                case "gap" -> listener.onGap();
                default -> {}
            }
        } catch (RuntimeException e) {
            log.error("A bus listener failed", e);
        }
        if (frame.has("cursor")) {
            cursor = frame.text("cursor");
        }
    }

    void onRefused(Refusal why) {
        if (accepted.completeExceptionally(why) || closed) {
            return;
        }
        try {
            listener.onEnded(why.status() == 404 ? new Refusal(410, "bus-gone", "The bus no longer exists.") : why);
        } catch (RuntimeException e) {
            log.error("A bus listener failed", e);
        }
    }

    void onRemoved() {
        accepted.cancel(false);
    }
}
