package dev.shardwire.wire.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.ReconnectingSocket.Target;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.ScheduledFuture;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dials a service's replicas in turn until one opens: each at once, then with jittered backoff. Whatever goes wrong costs
 * one attempt, and only {@link #stop} ends it. On one event loop.
 */
final class Dialing {
    static final long MAX_BACKOFF_MILLIS = 2_000;

    private static final Logger log = LoggerFactory.getLogger(ReconnectingSocket.class);
    private static final long FIRST_BACKOFF_MILLIS = 100;
    private static final long HURRIED_MILLIS = 50;

    interface Owner {
        CompletableFuture<Void> open(URI url, @Nullable String token);

        void onUnreachable(Refusal why);
    }

    private final EventLoop loop;
    private final Target target;
    private final Tokens tokens;
    private final Owner owner;

    /** Starts anywhere, so that clients spread over the replicas. */
    private int turn = ThreadLocalRandom.current().nextInt(1 << 16);

    private int replicas = 1;
    private int failures;
    private int failuresInRound;
    private @Nullable Refusal refusalInRound;
    private @Nullable ScheduledFuture<?> next;
    private boolean hurried;
    private boolean outageLogged;
    private boolean stopped;

    Dialing(EventLoop loop, Target target, Tokens tokens, Owner owner) {
        this.loop = loop;
        this.target = target;
        this.tokens = tokens;
        this.owner = owner;
    }

    void dial() {
        next = null;
        if (stopped) {
            return;
        }
        List<URI> urls;
        try {
            urls = target.urls().get();
        } catch (Throwable failure) {
            replicas = 1;
            onFailed("", failure);
            return;
        }
        if (urls.isEmpty()) {
            dialIn(FIRST_BACKOFF_MILLIS);
            owner.onUnreachable(Refusal.unavailable("No replica of " + target.service() + " is known."));
        } else {
            replicas = urls.size();
            attempt(urls.get(Math.floorMod(turn++, replicas)));
        }
    }

    /** @param lasted false if the socket closed soon after it opened, which must not lead to a tight loop */
    void redial(boolean lasted) {
        if (lasted) {
            failures = 0;
        }
        int round = failures++ - replicas;
        long ceiling = round < 0 ? 0 : Math.min(MAX_BACKOFF_MILLIS, FIRST_BACKOFF_MILLIS << Math.min(round, 8));
        // A whole round over the replicas fits in the ceiling, so dead ones do not slow the way to a live one.
        long delay = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1) / replicas;
        dialIn(hurried ? Math.min(delay, HURRIED_MILLIS) : delay);
    }

    /** Cuts the backoff short, until a socket opens or all replicas have failed. */
    void hurry() {
        hurried = true;
        if (next != null && next.getDelay(MILLISECONDS) > HURRIED_MILLIS) {
            next.cancel(false);
            dialIn(HURRIED_MILLIS);
        }
    }

    void onOpened(URI url) {
        endRound();
        if (outageLogged) {
            outageLogged = false;
            log.info("Reached {} at {}", target.service(), url);
        }
    }

    void stop() {
        stopped = true;
    }

    private void dialIn(long millis) {
        next = loop.schedule(this::dial, millis, MILLISECONDS);
    }

    private void attempt(URI url) {
        tokens.get().thenCompose(value -> open(url, value)).whenComplete((opened, failure) -> {
            if (failure != null) {
                onFailed(" at " + url, Futures.causeOf(failure));
            }
        });
    }

    private CompletableFuture<Void> open(URI url, @Nullable String token) {
        if (stopped) {
            return CompletableFuture.completedFuture(null);
        }
        return owner.open(url, token)
                .exceptionallyCompose(failure -> Futures.causeOf(failure) instanceof Refusal refusal
                        ? tryAnyNewerToken(url, token, refusal)
                        : CompletableFuture.failedFuture(failure));
    }

    /** A call that was made after the token was put right must not fail for the old one. */
    private CompletableFuture<Void> tryAnyNewerToken(URI url, @Nullable String refused, Refusal why) {
        return tokens.get()
                .thenCompose(latest -> Objects.equals(latest, refused)
                        ? CompletableFuture.<Void>failedFuture(why)
                        : owner.open(url, latest));
    }

    private void onFailed(String where, Throwable cause) {
        if (stopped) {
            return;
        }
        if (cause instanceof Refusal refusal && !refusal.isUnavailable()) {
            refusalInRound = refusal;
        }
        // One replica that refuses is a rolling restart; all of them, twice, is an outage.
        if (!outageLogged && failures >= 2 * replicas) {
            outageLogged = true;
            log.warn("Cannot reach {}{}, and will keep trying: {}", target.service(), where, describe(cause));
        }
        if (++failuresInRound < replicas) {
            redial(false);
            return;
        }
        Refusal why = refusalInRound != null
                ? refusalInRound
                : Refusal.unavailable("Cannot reach %s%s: %s".formatted(target.service(), where, describe(cause)));
        endRound();
        redial(false);
        owner.onUnreachable(why);
    }

    private void endRound() {
        failuresInRound = 0;
        refusalInRound = null;
        hurried = false;
    }

    private static String describe(Throwable cause) {
        return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
