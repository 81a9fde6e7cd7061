package dev.shardwire.bus.redis;

import dev.shardwire.bus.worker.Step;
import dev.shardwire.bus.worker.Turn;
import dev.shardwire.server.redis.Partitions;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.stream.IntStream;

/** The meters of work queues, for all partitions together. */
final class QueueMeters {
    private final Counter handedOut;
    private final Counter acked;

    QueueMeters(MeterRegistry registry, Partitions partitions) {
        handedOut = Counter.builder("shardwire.bus.job.attempts")
                .description("Jobs that this replica has taken for its members")
                .register(registry);
        acked = Counter.builder("shardwire.bus.job.acks")
                .description("Jobs that this replica's members have acknowledged")
                .register(registry);
        Gauge.builder("shardwire.bus.queues", () -> total(partitions, "queues")).register(registry);
        Gauge.builder("shardwire.bus.jobs", () -> total(partitions, "jobs"))
                .description("In all queues, the held ones included")
                .register(registry);
        Gauge.builder("shardwire.bus.queued", () -> total(partitions, "queued"))
                .description("What the jobs of all queues count as")
                .baseUnit("bytes")
                .register(registry);
    }

    Turn.Outcome counted(Turn turn, Turn.Outcome outcome) {
        handedOut.increment(outcome.dealt().size());
        acked.increment((double) IntStream.range(0, turn.steps().size())
                .filter(i -> turn.steps().get(i).kind() == Step.Kind.ACK
                        && outcome.wasHeld().get(i))
                .count());
        return outcome;
    }

    private static long total(Partitions partitions, String figure) {
        return partitions.all().stream()
                .mapToLong(one -> one.store().used(figure))
                .sum();
    }
}
