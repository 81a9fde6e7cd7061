package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Unanswered messages that keep their order. Each names the one before it, and the gateway refuses it unless that one has
 * arrived. After such a refusal or an unknown outcome the lane pauses and tries its oldest alone. Once one has been
 * delivered it sends ever more at a time, since each refusal has all behind it sent again. On the client's loop.
 */
final class Lane {
    /** An attempt that lasts longer is a transfer under the throttle, not part of an outage. */
    private static final long SLOWEST_REFUSAL_NANOS = SECONDS.toNanos(10);

    private final EventLoop loop;
    private final ReconnectingSocket socket;
    private final Runnable onPause;
    private final Supplier<Refusal> outage;
    private @Nullable PendingSend oldest;
    private @Nullable PendingSend newest;

    /** From this one on, they wait for room in the window. */
    private @Nullable PendingSend firstUnsent;

    /** The oldest, while it is in flight alone. */
    private @Nullable PendingSend probe;

    private long probeSentAtNanos;
    private long window = Integer.MAX_VALUE;
    private int inFlight;
    private boolean isPaused;

    /** Whether the pause has a cause that takes time to pass. */
    private boolean isInOutage;

    /** @param outage why messages are held up, for one that has had no answer of its own */
    Lane(EventLoop loop, ReconnectingSocket socket, Runnable onPause, Supplier<Refusal> outage) {
        this.loop = loop;
        this.socket = socket;
        this.onPause = onPause;
        this.outage = outage;
    }

    boolean isEmpty() {
        return oldest == null;
    }

    boolean isPaused() {
        return isPaused;
    }

    boolean isInOutage() {
        return isInOutage;
    }

    /** Once one in a lane has a number, all later ones have. */
    boolean isNumbered() {
        return newest != null && newest.seq != 0;
    }

    void add(PendingSend send) {
        send.previous = newest;
        if (newest == null) {
            oldest = send;
        } else {
            newest.next = send;
        }
        newest = send;
        if (isPaused) {
            send.stall(System.nanoTime());
        } else {
            firstUnsent = requireNonNullElse(firstUnsent, send);
            fillWindow();
        }
    }

    void onUnusable() {
        // A gateway that stops fails its queues as link-lost. That says nothing of the next one.
        forEach(PendingSend::forgetLinkLost);
        isInOutage = true;
        pause();
    }

    void retry(boolean maySend) {
        expire();
        if (maySend && inFlight == 0) {
            sendProbe();
        }
    }

    void failAll(Predicate<PendingSend> which, Refusal why) {
        forEach(send -> {
            if (which.test(send)) {
                fail(send, why);
            }
        });
    }

    /** The action may remove the one that it is given. */
    private void forEach(Consumer<PendingSend> action) {
        PendingSend send = oldest;
        while (send != null) {
            PendingSend next = send.next;
            action.accept(send);
            send = next;
        }
    }

    private void sendProbe() {
        long nowNanos = System.nanoTime();
        while (oldest != null && oldest.isTooOldToRepeat(nowNanos)) {
            giveUp(oldest);
        }
        probe = oldest;
        if (probe != null) {
            probeSentAtNanos = nowNanos;
            transmit(probe);
        }
    }

    private void fillWindow() {
        while (firstUnsent != null && inFlight < window) {
            PendingSend send = firstUnsent;
            firstUnsent = send.next;
            transmit(send);
        }
    }

    private void pause() {
        if (!isPaused) {
            isPaused = true;
            firstUnsent = null;
            long nowNanos = System.nanoTime();
            forEach(send -> send.stall(nowNanos));
        }
        onPause.run();
    }

    private void expire() {
        long nowNanos = System.nanoTime();
        forEach(send -> {
            // Waiting behind the probe's transfer is not waiting out an outage.
            boolean isOverdue = probe == null && send.isOverdue(nowNanos);
            if (!send.isInFlight && (isOverdue || send.isTooOldToRepeat(nowNanos))) {
                giveUp(send);
            }
        });
    }

    private void transmit(PendingSend send) {
        inFlight++;
        send.onSent(System.nanoTime());
        socket.request(new Attempt(send), send.head(), send.tail);
    }

    private void onDelivered(PendingSend send, Delivery delivery) {
        remove(send);
        loop.execute(() -> send.outcome.complete(delivery));
        window++;
        if (send == probe) {
            expire();
            probe = null;
            isPaused = false;
            isInOutage = false;
            window = 2;
            firstUnsent = oldest;
            forEach(PendingSend::onOutageOver);
        }
    }

    private void onRefused(PendingSend send, Refusal why) {
        long nowNanos = System.nanoTime();
        boolean wasProbe = send == probe;
        if (wasProbe) {
            probe = null;
        }
        send.onRefused(why, nowNanos);
        if (!why.isUnavailable() && !why.code().equals("out-of-sequence")) {
            isInOutage &= !wasProbe;
            fail(send, why);
            return;
        }
        boolean failsNow = !send.mayRepeat && why.isUnavailable();
        isInOutage |= wasProbe || (why.isUnavailable() && !failsNow);
        if (wasProbe) {
            long transferNanos = Math.max(0, nowNanos - probeSentAtNanos - SLOWEST_REFUSAL_NANOS);
            forEach(waiting -> waiting.excuse(transferNanos));
        }
        if (failsNow) {
            fail(send, why);
        } else {
            pause();
        }
    }

    private void goOn() {
        if (!isPaused) {
            fillWindow();
        } else if (!isInOutage && inFlight == 0) {
            sendProbe();
        }
    }

    private void giveUp(PendingSend send) {
        fail(send, send.cause(outage.get()));
    }

    /** Outcomes are queued, since a callback on the loop could otherwise send into a lane that is half updated. */
    private void fail(PendingSend send, Refusal why) {
        Refusal explained = send.explained(why);
        remove(send);
        loop.execute(() -> send.outcome.completeExceptionally(explained));
    }

    private void remove(PendingSend send) {
        send.isSettled = true;
        if (firstUnsent == send) {
            firstUnsent = send.next;
        }
        if (send.previous == null) {
            oldest = send.next;
        } else {
            send.previous.next = send.next;
        }
        if (send.next == null) {
            newest = send.previous;
        } else {
            send.next.previous = send.previous;
        }
        send.previous = null;
        send.next = null;
    }

    private final class Attempt implements ReconnectingSocket.Answer {
        private final PendingSend send;

        Attempt(PendingSend send) {
            this.send = send;
        }

        @Override
        public void ok(Frame ok) {
            inFlight--;
            if (!send.isSettled) {
                onDelivered(send, Delivery.of(ok));
                goOn();
            }
        }

        @Override
        public void refused(Refusal why) {
            inFlight--;
            if (!send.isSettled) {
                onRefused(send, why);
                goOn();
            }
        }
    }
}
