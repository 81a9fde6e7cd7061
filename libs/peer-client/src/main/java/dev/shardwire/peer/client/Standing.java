package dev.shardwire.peer.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request whose effect dies with the socket, such as a join, and which each new socket must repeat. A later value takes
 * the place of an earlier one, unless it is refused. On the client's loop.
 */
final class Standing<T> {
    private static final long RETRY_MILLIS = 500;

    /** A new socket asks for all histories at once, which can overdraw its budget for a while. */
    private static final int MAX_RETRIES_WHEN_TOO_MANY = 60;

    interface Owner<T> {
        byte[] frameOf(T value);

        /** The gateway has granted it, for the first time or again. */
        default void onGranted(T value) {}

        /** @param wasHeld whether it had been granted before, so that no caller hears of this */
        void onRefused(Refusal why, boolean wasHeld);
    }

    /** One without callers repeats what is held. */
    private record Asked<T>(T value, List<CompletableFuture<Void>> callers) {}

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Owner<T> owner;
    private @Nullable T held;
    private @Nullable Asked<T> next;
    private @Nullable Asked<T> inFlight;
    private @Nullable Future<?> retry;
    private boolean isUsable;
    private int tooMany;

    Standing(EventLoop loop, ReconnectingSocket socket, Owner<T> owner) {
        this.loop = loop;
        this.socket = socket;
        this.owner = owner;
    }

    /** The last value that was granted. */
    @Nullable
    T held() {
        return held;
    }

    /** What a new socket would ask for. */
    @Nullable
    T wanted() {
        Asked<T> latest = next == null ? inFlight : next;
        return latest == null ? held : latest.value;
    }

    boolean isUsable() {
        return isUsable;
    }

    boolean isEmpty() {
        return held == null && next == null && inFlight == null;
    }

    void set(T value, CompletableFuture<Void> granted) {
        List<CompletableFuture<Void>> callers = next == null ? new ArrayList<>() : next.callers;
        callers.add(granted);
        next = new Asked<>(value, callers);
        send();
    }

    void onUsable() {
        if (!isUsable) {
            isUsable = true;
            tooMany = 0;
            repeatHeld();
        }
    }

    void onUnusable() {
        isUsable = false;
        if (retry != null) {
            retry.cancel(false);
            retry = null;
        }
    }

    /**
     * Gives up what is held, but not what a caller still waits for.
     *
     * @return whether a repeat of it is on its way, which the gateway may yet grant
     */
    boolean dropHeld() {
        held = null;
        if (next != null && next.callers.isEmpty()) {
            next = null;
        }
        boolean isRepeating = inFlight != null && inFlight.callers.isEmpty();
        if (isRepeating) {
            inFlight = null;
        }
        return isRepeating;
    }

    /** Fails the callers that wait, and keeps what is held. */
    void failNew(RuntimeException why) {
        List<Asked<T>> failed =
                Stream.of(inFlight, next).filter(Objects::nonNull).toList();
        inFlight = null;
        next = null;
        failed.forEach(asked -> asked.callers.forEach(caller -> caller.completeExceptionally(why)));
    }

    void close(RuntimeException why) {
        onUnusable();
        held = null;
        failNew(why);
    }

    private void repeatHeld() {
        if (next == null && held != null) {
            next = new Asked<>(held, new ArrayList<>());
        }
        send();
    }

    @SuppressWarnings("ReferenceEquality")
    private void send() {
        Asked<T> asked = next;
        if (asked == null || !isUsable || inFlight != null || retry != null) {
            return;
        }
        next = null;
        inFlight = asked;
        socket.request(owner.frameOf(asked.value)).whenComplete((ok, failure) -> {
            if (inFlight == asked) {
                inFlight = null;
                onAnswer(asked, (Refusal) failure);
            }
        });
    }

    private void onAnswer(Asked<T> asked, @Nullable Refusal why) {
        if (why == null) {
            held = asked.value;
            owner.onGranted(asked.value);
            send();
            asked.callers.forEach(caller -> caller.complete(null));
        } else if (why.isUnavailable()) {
            tryAgain(asked);
        } else if (why.status() == 429 && asked.callers.isEmpty() && tooMany++ < MAX_RETRIES_WHEN_TOO_MANY) {
            tryAgain(asked);
        } else {
            boolean wasHeld = asked.callers.isEmpty();
            if (wasHeld) {
                held = null;
            }
            // The refused one may have stood in for the repeat on this socket.
            repeatHeld();
            owner.onRefused(why, wasHeld);
            asked.callers.forEach(caller -> caller.completeExceptionally(why));
        }
    }

    private void tryAgain(Asked<T> asked) {
        if (next == null) {
            next = asked;
        } else {
            next.callers.addAll(0, asked.callers);
        }
        if (isUsable) {
            retry = loop.schedule(
                    () -> {
                        retry = null;
                        send();
                    },
                    RETRY_MILLIS,
                    MILLISECONDS);
        }
    }
}
