package dev.shardwire.gateway.hosting;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Parcel;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Keeps repeats of a key from a socket. The key is claimed before the write, so a gateway that dies between the two
 * leaves the outcome unknown, never doubled. Parcels without a key pass straight through, unless one with a key is
 * ahead of them.
 */
public final class OnceOnly implements Destination {
    private static final long MAX_WAITING_BYTES = 8 << 20;
    private static final CompletableFuture<Optional<Outcome>> NO_KEY =
            CompletableFuture.completedFuture(Optional.empty());

    /** @param verdict the outcome, if the parcel must not be written */
    private record Waiting(Parcel parcel, Consumer<Outcome> outcome, CompletableFuture<Optional<Outcome>> verdict) {}

    private final Keys keys;
    private final Destination socket;
    private final Queue<Waiting> waiting = new ArrayDeque<>(0);
    private long waitingBytes;

    public OnceOnly(Keys keys, Destination socket) {
        this.keys = keys;
        this.socket = socket;
    }

    @Override
    public void deliver(Parcel parcel, Consumer<Outcome> outcome) {
        String key = parcel.envelope().scopedKey();
        if (key == null && waiting.isEmpty()) {
            socket.deliver(parcel, outcome);
        } else if (waitingBytes > MAX_WAITING_BYTES) {
            outcome.accept(Outcome.queueFull("Too much is waiting for this target."));
        } else {
            CompletableFuture<Optional<Outcome>> verdict = key == null
                    ? NO_KEY
                    : keys.claim(key, parcel.id()).exceptionally(failure -> Optional.of(Outcome.failed(failure)));
            waiting.add(new Waiting(parcel, outcome, verdict));
            waitingBytes += parcel.weightBytes();
            verdict.thenRun(this::advance);
        }
    }

    private void advance() {
        while (!waiting.isEmpty() && waiting.element().verdict.isDone()) {
            Waiting next = waiting.remove();
            waitingBytes -= next.parcel.weightBytes();
            next.verdict
                    .join()
                    .ifPresentOrElse(next.outcome, () -> socket.deliver(next.parcel, outcome -> settle(next, outcome)));
        }
    }

    private void settle(Waiting written, Outcome outcome) {
        String key = written.parcel.envelope().scopedKey();
        boolean unknown = outcome instanceof Outcome.Failed failed
                && failed.refusal().code().equals(Outcome.LINK_LOST);
        if (key == null || unknown) {
            written.outcome.accept(outcome);
        } else {
            // The sender hears only afterwards, so that a repeat through another gateway finds the key settled.
            keys.settle(key, written.parcel.id(), outcome instanceof Outcome.Delivered)
                    .thenRun(() -> written.outcome.accept(outcome));
        }
    }
}
