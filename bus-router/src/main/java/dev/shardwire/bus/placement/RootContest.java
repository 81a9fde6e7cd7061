package dev.shardwire.bus.placement;

import dev.shardwire.bus.commit.CommitLog;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.redis.RootClaims;
import dev.shardwire.bus.topology.NewRoot;
import dev.shardwire.bus.topology.Unclaimed;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Keeps root names and worlds unique across the partitions, which no script can span. A new root is first claimed in
 * its own partition, then looked for in all others, and only then committed. So of two routers that do this at once, at
 * least one sees the other's claim. The earlier partition wins. One contest serves one request, on the state loop.
 */
final class RootContest {
    private static final long PATIENCE_MICROS = 2_000_000;
    private static final int MAX_PAUSE_MILLIS = 30;

    /** What the other partitions say of a new root, the weightiest last. */
    private enum Verdict {
        FREE,
        WAIT,
        GIVE_WAY,
        TAKEN
    }

    private final Replicas replicas;
    private final CommitLog timers;
    private final long deadlineMicros;

    RootContest(Replicas replicas) {
        this.replicas = replicas;
        timers = replicas.all().get(0).redis();
        deadlineMicros = timers.nowMicros() + PATIENCE_MICROS;
    }

    /**
     * Runs an edit, and runs it again with a claim if it turns out to need one.
     *
     * @param ifTaken gives the result instead, if another partition has the root's name or its world
     */
    <T> CompletableFuture<T> run(
            Replica replica, Supplier<CompletableFuture<T>> edit, Function<NewRoot, CompletableFuture<T>> ifTaken) {
        return edit.get()
                .exceptionallyCompose(failure -> Futures.causeOf(failure) instanceof Unclaimed unclaimed
                        ? claim(replica, unclaimed.root(), () -> run(replica, edit, ifTaken), ifTaken)
                        : CompletableFuture.failedFuture(failure));
    }

    private <T> CompletableFuture<T> claim(
            Replica replica,
            NewRoot root,
            Supplier<CompletableFuture<T>> runAgain,
            Function<NewRoot, CompletableFuture<T>> ifTaken) {
        requireTime(root);
        RootClaims claims = replica.redis().rootClaims();
        return claims.take(root)
                .thenCompose(claim -> settle(replica, root)
                        .whenComplete((verdict, failure) -> {
                            if (verdict == Verdict.FREE) {
                                claims.confirm(root, claim);
                            } else {
                                claims.release(root, claim);
                            }
                        })
                        .thenCompose(verdict -> switch (verdict) {
                            case FREE -> runAgain.get().whenComplete((result, failure) -> claims.release(root, claim));
                            case WAIT, GIVE_WAY -> pause().thenCompose(paused -> runAgain.get());
                            case TAKEN -> ifTaken.apply(root);
                        }));
    }

    /** Asks the other partitions until none has a claim that is about to give way. */
    private CompletableFuture<Verdict> settle(Replica replica, NewRoot root) {
        return replicas.otherThan(replica)
                .map(other ->
                        other.redis().rootClaims().read().thenApply(claims -> verdictOf(other, claims, replica, root)))
                .reduce((one, next) -> one.thenCombine(next, BinaryOperator.maxBy(Comparator.naturalOrder())))
                .orElseThrow()
                .thenCompose(verdict -> {
                    if (verdict != Verdict.WAIT) {
                        return CompletableFuture.completedFuture(verdict);
                    }
                    requireTime(root);
                    return pause().thenCompose(paused -> settle(replica, root));
                });
    }

    private static Verdict verdictOf(Replica other, RootClaims.Standing claims, Replica own, NewRoot root) {
        // Only a loss in Redis puts a world in two partitions, and both halves should stay usable.
        boolean isNewWorld = !own.has(forest -> forest.hasWorld(root.world()));
        if (other.has(forest -> forest.at(root.path()) != null || (isNewWorld && forest.hasWorld(root.world())))) {
            return Verdict.TAKEN;
        }
        if (!claims.contests(root)) {
            return Verdict.FREE;
        }
        return other.number() < own.number() ? Verdict.GIVE_WAY : Verdict.WAIT;
    }

    private void requireTime(NewRoot root) {
        if (timers.nowMicros() > deadlineMicros) {
            throw Refusal.unavailable("Another request is creating " + root.path() + " or its world. Try again.");
        }
    }

    private CompletableFuture<Boolean> pause() {
        var paused = new CompletableFuture<Boolean>();
        int millis = 1 + ThreadLocalRandom.current().nextInt(MAX_PAUSE_MILLIS);
        timers.after(Duration.ofMillis(millis), () -> paused.complete(true));
        return paused;
    }
}
