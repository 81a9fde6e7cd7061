package dev.shardwire.server.redis;

import dev.shardwire.wire.Futures;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** All of a service's data in Redis. Each partition fails and comes back by itself. Any thread may use it. */
public final class Partitions implements SmartLifecycle {
    private static final Duration STARTUP_WAIT = Duration.ofSeconds(5);

    private final List<Partition> all;
    private final CompletableFuture<?> firstUp;

    private volatile boolean running;

    Partitions(List<Store> stores, Retention retention, boolean isOnCluster, MeterRegistry meters) {
        all = IntStream.range(0, stores.size())
                .mapToObj(number -> new Partition(number, stores, retention, isOnCluster))
                .toList();
        firstUp = each(partition -> partition.store().keeper().firstUp());
        register(meters);
    }

    /** By their numbers. */
    public List<Partition> all() {
        return all;
    }

    /** The one that every service has. */
    public Partition first() {
        return all.get(0);
    }

    public int count() {
        return all.size();
    }

    /**
     * Each number of partitions that the data has had, rising to {@link #count}. Replicas that have an earlier one are
     * shut out.
     *
     * @throws Refusal if the first partition has never answered
     */
    public List<Integer> counts() {
        if (first().store().heard().counts().isEmpty()) {
            throw Outages.unavailable();
        }
        // Each partition keeps those that it has seen, so the loss of one does not hide the data of the others.
        return all.stream()
                .flatMap(partition -> partition.store().heard().counts().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Completes when every partition has been reached once. Until then a replica should not offer itself to anybody. */
    public CompletionStage<?> firstUp() {
        return firstUp.minimalCompletionStage();
    }

    boolean hasBeenUp() {
        return firstUp.isDone();
    }

    boolean isUp() {
        return all.stream().allMatch(partition -> partition.store().isUp());
    }

    boolean isAtMaxMemory() {
        return all.stream().anyMatch(partition -> partition.store().isAtMaxMemory());
    }

    /**
     * Waits for the first attempt only: an unfit Redis fails the start, and an absent one does not. Then it waits for the
     * logs, so that a service which says it is ready, beside a healthy Redis, does not refuse its first request.
     */
    @Override
    public void start() {
        running = true;
        if (failureOf(each(partition -> partition.store().keeper().start())) instanceof UnfitRedisException unfit) {
            stop();
            throw unfit;
        }
        failureOf(each(partition -> partition.log().start()));
    }

    @Override
    public void stop() {
        running = false;
        for (Partition partition : all) {
            partition.log().stop();
            partition.store().keeper().stop();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** After Spring's connection factory and before the web server; the other way round when stopping. */
    @Override
    public int getPhase() {
        return 1;
    }

    private CompletableFuture<Void> each(Function<Partition, CompletableFuture<?>> step) {
        return CompletableFuture.allOf(all.stream().map(step).toArray(CompletableFuture<?>[]::new));
    }

    private static @Nullable Throwable failureOf(CompletableFuture<Void> startupStep) {
        return startupStep
                .completeOnTimeout(null, STARTUP_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .handle((done, failure) -> Optional.ofNullable(failure).map(Futures::causeOf))
                .join()
                .orElse(null);
    }

    private void register(MeterRegistry meters) {
        Gauge.builder("shardwire.redis.up", () -> isUp() ? 1 : 0)
                .description("1 while this replica can use all its partitions in Redis")
                .register(meters);
        Gauge.builder("shardwire.redis.full", () -> isAtMaxMemory() ? 1 : 0)
                .description("1 while Redis, or a master of the cluster, is at its maxmemory")
                .register(meters);
        Gauge.builder(
                        "shardwire.log.lag",
                        () -> all.stream().mapToLong(one -> one.log().lag()).sum())
                .description("Entries that Redis is known to hold and this replica has not applied")
                .baseUnit("entries")
                .register(meters);
        for (Partition partition : all) {
            Gauge.builder(
                            "shardwire.redis.partition.up",
                            () -> partition.store().isUp() ? 1 : 0)
                    .description("1 while this replica can use the partition")
                    .tag("partition", Integer.toString(partition.number()))
                    .register(meters);
        }
    }
}
