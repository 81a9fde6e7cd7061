package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.Run;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The messages of one pattern on one bus. It resumes from its cursor on whichever router the client reaches. */
public final class Subscription extends Receiver {
    /** Retained values have no cursor to pause at, so they may pile up this far: twice what a router keeps by default. */
    static final long MAX_RETAINED_BACKLOG_BYTES = 128 << 20;

    private final String pattern;
    private final boolean retained;
    private final BusListener listener;
    private volatile @Nullable String handled;

    /**
     * Ahead of {@link #handled} by what waits for the listener, which a new socket must not bring again. Both are null while
     * retained values are due, since to resume from there would be to miss the rest of them. Touched only on the loop.
     */
    private @Nullable String received;

    /** The bus as the router found it. */
    public record Accepted(String busId, String path) {}

    private record Subscribe(
            String sub,
            String bus,
            String pattern,
            @Nullable String after,
            @Nullable Boolean retained) {}

    private record Slot(@Nullable String publisher, String name) {}

    Subscription(
            Context context,
            String bus,
            String pattern,
            @Nullable String after,
            boolean retained,
            BusListener listener) {
        super(context, bus, listener);
        this.pattern = pattern;
        this.retained = retained;
        this.listener = listener;
        boolean isOfRetainedValue = retained && "".equals(after);
        // Sent again after a lost socket, "now" would skip what was published meanwhile.
        received = after == null || isOfRetainedValue || after.strip().equalsIgnoreCase("now") ? null : after;
        handled = received;
    }

    /**
     * How far the listener has come. A subscription made with it, also by a later process, gets what follows. There is none
     * while retained values are coming.
     */
    public Optional<String> cursor() {
        return Optional.ofNullable(handled);
    }

    /** The listener is not called again. If another thread is calling it now, this waits up to a second for that. */
    @Override
    public void close() {
        recipient.close();
        context.callbacks().onLoop(() -> context.owner().remove(this));
    }

    @Override
    byte[] request() {
        return Json.frame("subscribe", new Subscribe(label(), bus(), pattern, received, retained ? true : null));
    }

    @Override
    void onAccepted(Frame ok) {
        if (received == null && !retained) {
            received = ok.text("cursor");
            handled = received;
        } else if (received == null && wasAccepted()) {
            // The retained values were cut short and start again, so the listener must forget those that it got.
            tell(0, null, listener::onGap);
        }
        super.onAccepted(ok);
    }

    @Override
    boolean mustPauseAt(Frame frame) {
        boolean hasBacklog = !Objects.equals(received, handled);
        boolean canResume = received != null && frame.has("cursor");
        return canResume && (hasBacklog || context.callbacks().listeners().isFull());
    }

    @Override
    void onFrame(Frame frame) {
        String type = frame.type();
        if (type.equals("message")) {
            onMessage(frame);
        } else if (type.equals("gap")) {
            tell(frame.sizeBytes(), retained ? null : frame.text("cursor"), listener::onGap);
        } else if (type.equals("retained-end")) {
            tell(frame.sizeBytes(), frame.text("cursor"), listener::onRetainedEnd);
        } else if (received != null && frame.has("cursor")) {
            tell(frame.sizeBytes(), frame.text("cursor"), () -> {});
        }
    }

    @Override
    void onClientClosing() {
        context.owner().forget(this);
    }

    void onRun(Frame head, Run run) {
        var messages = new MessageRun(head, run);
        if (messages.isTransient()) {
            IntConsumer deliver = index -> listener.onMessage(messages.at(index, requireNonNullElse(handled, "")));
            recipient.callTransient(null, run.sizeBytes(), 0, skipped -> recipient.forEach(run.size(), deliver));
        } else {
            received = messages.lastCursor();
            recipient.call(
                    run.sizeBytes(), () -> recipient.forEach(run.size(), index -> deliver(messages.at(index, ""))));
        }
    }

    private void deliver(Message message) {
        try {
            listener.onMessage(message);
        } finally {
            handled = message.cursor();
        }
    }

    private void onMessage(Frame frame) {
        // Copied out now: a frame that waited would keep its whole batch in memory.
        Message message = Message.of(frame);
        if (message.kind() == Message.Kind.TRANSIENT) {
            onTransient(frame, message);
        } else if (message.kind() == Message.Kind.RETAINED) {
            onRetained(frame, message);
        } else {
            received = message.cursor();
            recipient.call(frame.sizeBytes(), () -> deliver(message));
        }
    }

    private void onTransient(Frame frame, Message message) {
        String replaces = message.replaces();
        recipient.callTransient(
                replaces == null ? null : new Slot(frame.text("publisher"), replaces),
                frame.sizeBytes(),
                frame.integer("skipped", 0),
                skipped -> listener.onMessage(message.deliveredAt(requireNonNullElse(handled, ""), skipped)));
    }

    private void onRetained(Frame frame, Message message) {
        if (context.callbacks().listeners().backlogBytes() > MAX_RETAINED_BACKLOG_BYTES) {
            String why = "Too many retained values wait for the listeners. Subscribe to fewer at a time.";
            context.owner().giveUp(this, new Refusal(429, "queue-full", why));
        } else {
            tell(frame.sizeBytes(), null, () -> listener.onMessage(message));
        }
    }

    private void tell(long bytes, @Nullable String cursor, Runnable news) {
        received = cursor;
        recipient.call(bytes, () -> {
            try {
                news.run();
            } finally {
                handled = cursor;
            }
        });
    }
}
