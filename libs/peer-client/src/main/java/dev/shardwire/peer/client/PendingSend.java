package dev.shardwire.peer.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One unanswered message, with its place in its {@link Lane} and the times that decide when it is given up. */
final class PendingSend {
    /** A gateway remembers a number for five minutes. A later repeat could take effect twice. */
    private static final long MAX_REPEAT_AGE_NANOS = MINUTES.toNanos(4);

    /** A gateway that lost track of a message may never learn its fate, and those behind it must get their turn. */
    private static final long LINK_LOST_NANOS = SECONDS.toNanos(5);

    private static final long NEVER = Long.MIN_VALUE;

    final byte[] tail;
    final boolean mayRepeat;
    final CompletableFuture<Delivery> outcome = new CompletableFuture<>();

    /** 0 if it has no number. */
    long seq;

    @Nullable
    PendingSend previous;

    @Nullable
    PendingSend next;

    boolean isInFlight;
    boolean isSettled;

    private final long timeoutNanos;
    private long firstSentAtNanos = NEVER;
    private long stalledAtNanos = NEVER;
    private long linkLostAtNanos = NEVER;

    /** Why an earlier attempt's outcome is unknown. */
    private @Nullable Refusal unknown;

    PendingSend(byte[] tail, boolean mayRepeat, long timeoutNanos) {
        this.tail = tail;
        this.mayRepeat = mayRepeat;
        this.timeoutNanos = timeoutNanos;
    }

    /** Names the last unanswered one before it, so that the gateway refuses it unless that one has arrived. */
    byte[] head() {
        long after = previous == null ? 0 : previous.seq;
        String numbers = (seq == 0 ? "" : "\"seq\":" + seq + ",") + (after == 0 ? "" : "\"after\":" + after + ",");
        return ("\"type\":\"send\"," + numbers).getBytes(ISO_8859_1);
    }

    boolean mayHaveArrived() {
        return isInFlight || unknown != null;
    }

    boolean isOverdue(long nowNanos) {
        return hasPassed(timeoutNanos, stalledAtNanos, nowNanos)
                || hasPassed(LINK_LOST_NANOS, linkLostAtNanos, nowNanos);
    }

    boolean isTooOldToRepeat(long nowNanos) {
        return hasPassed(MAX_REPEAT_AGE_NANOS, firstSentAtNanos, nowNanos);
    }

    void onSent(long nowNanos) {
        isInFlight = true;
        if (firstSentAtNanos == NEVER) {
            firstSentAtNanos = nowNanos;
        }
    }

    void onRefused(Refusal why, long nowNanos) {
        isInFlight = false;
        if (why.isUnavailable()) {
            unknown = why;
        }
        if (why.code().equals("link-lost") && linkLostAtNanos == NEVER) {
            linkLostAtNanos = nowNanos;
        }
    }

    /** An outage holds it up, from now on if not already. */
    void stall(long nowNanos) {
        if (stalledAtNanos == NEVER) {
            stalledAtNanos = nowNanos;
        }
    }

    /** So much of its wait was no outage. */
    void excuse(long nanos) {
        if (stalledAtNanos != NEVER) {
            stalledAtNanos += nanos;
        }
    }

    void onOutageOver() {
        stalledAtNanos = NEVER;
        forgetLinkLost();
    }

    void forgetLinkLost() {
        linkLostAtNanos = NEVER;
    }

    /** What held it up, for one that is given up. */
    Refusal cause(Refusal outage) {
        return requireNonNullElse(unknown, outage);
    }

    /** As its sender is told. */
    Refusal explained(Refusal why) {
        if (mayHaveArrived()) {
            return new Refusal(why.status(), why.code(), why.detail() + " The message may have been delivered.");
        }
        return why.isUnavailable() ? Refusal.unavailable(why.detail() + " The message was not delivered.") : why;
    }

    private static boolean hasPassed(long nanos, long sinceNanos, long nowNanos) {
        return sinceNanos != NEVER && nowNanos - sinceNanos >= nanos;
    }
}
