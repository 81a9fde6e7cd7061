package dev.shardwire.bus.placement;

import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Finds the partition that a request is for. It goes by what this router has heard, which the partition confirms or
 * refutes by its answer. Only then are all partitions asked. Use it on the state loop.
 */
@Component
public final class Locator {
    private final Replicas replicas;

    Locator(Replicas replicas) {
        this.replicas = replicas;
    }

    /** Null if there are several. */
    @Nullable
    Replica only() {
        return replicas.isPartitioned() ? null : replicas.all().get(0);
    }

    /** Where the bus's tree is as far as this router has heard; null if nowhere. */
    public @Nullable Replica guess(BusRef ref) {
        return replicas.isPartitioned() ? Survey.holderOf(ref, replicas.all()) : only();
    }

    /** The partition that most likely caused a 503 for this bus. */
    public Replica suspect(BusRef ref) {
        Replica guessed = guess(ref);
        return guessed != null ? guessed : Collections.min(replicas.all(), Comparator.comparing(Replica::isLive));
    }

    /** Whether a partition's refusal may only mean that one of the buses is in another. */
    boolean mayBeElsewhere(List<BusRef> refs, Replica asked, Throwable failure) {
        return replicas.isPartitioned()
                && Futures.causeOf(failure) instanceof Refusal refusal
                && (refusal.status() == 404 || refusal.status() == 403)
                && !asked.has(forest -> refs.stream().allMatch(forest::hasTreeOf));
    }

    /** Brings every partition up to date that can be. It never fails. */
    public CompletableFuture<Survey> survey() {
        List<Replica> reached = new ArrayList<>(replicas.all());
        List<Replica> away = new ArrayList<>();
        CompletableFuture<?>[] asked = replicas.all().stream()
                .map(replica -> replica.current().handle((state, failure) -> failure != null && away.add(replica)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(asked).thenApply(done -> {
            reached.removeAll(away);
            return new Survey(reached, away);
        });
    }

    /**
     * Runs the work in the partition of these buses.
     *
     * @param work must change nothing when it refuses a bus that it does not find, as it may run again elsewhere
     */
    public <T> CompletableFuture<T> run(List<BusRef> refs, Grant grant, Function<Replica, CompletableFuture<T>> work) {
        Supplier<CompletableFuture<T>> afterSurvey =
                () -> survey().thenCompose(survey -> work.apply(survey.locate(refs, grant)));
        Replica guessed = refs.isEmpty() ? replicas.all().get(0) : guess(refs.get(0));
        if (guessed == null) {
            return afterSurvey.get();
        }
        return work.apply(guessed)
                .exceptionallyCompose(failure -> mayBeElsewhere(refs, guessed, failure)
                        ? afterSurvey.get()
                        : CompletableFuture.failedFuture(failure));
    }

    /** Reads a bus, once its partition holds all that any router had acknowledged at the time of the call. */
    public <T> CompletableFuture<T> read(BusRef ref, Grant grant, BiFunction<Replica, Bus, T> reader) {
        return run(
                List.of(ref),
                grant,
                replica -> replica.current()
                        .thenApply(state -> reader.apply(replica, state.forest().require(ref, grant))));
    }

    /** The partition of a world. It waits for the others only if the world is not where this router has heard. */
    public CompletableFuture<Replica> ofWorld(String name) {
        Predicate<Forest> hasIt = forest -> forest.hasWorld(name);
        Supplier<CompletableFuture<Replica>> afterSurvey = () -> survey().thenApply(survey -> {
            Replica found = Survey.firstWith(hasIt, survey.reached());
            if (found == null) {
                survey.requireComplete();
                throw Forest.noWorld(name);
            }
            return found;
        });
        Replica guessed = Survey.firstWith(hasIt, replicas.all());
        return guessed == null
                ? afterSurvey.get()
                : guessed.current()
                        .thenCompose(state -> hasIt.test(state.forest())
                                ? CompletableFuture.completedFuture(guessed)
                                : afterSurvey.get());
    }

    /** Like {@link #read}, once the partition's relay is ready for the reader. */
    public <T> CompletableFuture<T> readAfter(
            Function<Relay, CompletableFuture<?>> ready, BusRef ref, Grant grant, BiFunction<Replica, Bus, T> reader) {
        return run(
                List.of(ref),
                grant,
                replica -> ready.apply(replica.relay())
                        .thenCompose(done -> replica.current())
                        .thenApply(state -> reader.apply(replica, state.forest().require(ref, grant))));
    }
}
