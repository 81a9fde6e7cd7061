package dev.shardwire.cloud;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Remembers which services the token may read, so that the callers of an empty service do not all ask the registry. A
 * permission lasts as long as the connection, since a renewed token grants no less. A refusal lasts a second.
 */
final class ReadChecks {
    static final Duration REFUSAL_LIFE = Duration.ofSeconds(1);

    /** Names may come from an application's own users. Past this many, all are forgotten. */
    static final int MAX_SERVICES = 10_000;

    private final Function<String, CompletableFuture<?>> ask;
    private final LongSupplier nanoClock;
    private final Map<String, Check> checks = new HashMap<>();

    private record Check(CompletableFuture<?> answer, long askedAtNanos) {
        boolean isOverAt(long nowNanos) {
            return answer.isCompletedExceptionally() && nowNanos - askedAtNanos >= REFUSAL_LIFE.toNanos();
        }
    }

    ReadChecks(Function<String, CompletableFuture<?>> ask, LongSupplier nanoClock) {
        this.ask = ask;
        this.nanoClock = nanoClock;
    }

    /** The future is the caller's own, to cancel if it likes. */
    synchronized CompletableFuture<?> check(String service) {
        long now = nanoClock.getAsLong();
        Check check = checks.get(service);
        if (check == null || check.isOverAt(now)) {
            if (checks.size() >= MAX_SERVICES) {
                forget();
            }
            check = new Check(ask.apply(service), now);
            checks.put(service, check);
        }
        return check.answer.copy();
    }

    synchronized void forget() {
        checks.clear();
    }
}
