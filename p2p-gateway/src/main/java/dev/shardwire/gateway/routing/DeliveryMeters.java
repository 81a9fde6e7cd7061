package dev.shardwire.gateway.routing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Queues;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.springframework.stereotype.Component;

/** What an operator sees of the messages that leave from this gateway. Use it on the state loop. */
@Component
public final class DeliveryMeters implements Dispatcher.Listener {
    /** Messages that leave this close together count as one batch, which is timed by its first. */
    private static final long BATCH_NANOS = 1_000_000;

    private final Drops drops;
    private final Counter messages;
    private final Counter packets;
    private final Timer batches;
    private long batchBeganNanos = System.nanoTime();

    DeliveryMeters(Queues queues, Drops drops, MeterRegistry meters) {
        this.drops = drops;
        messages = meters.counter("shardwire.gateway.deliveries");
        packets = meters.counter("shardwire.gateway.packets");
        batches = Timer.builder("shardwire.deliveries")
                .description(
                        "From accepting a batch of messages that need not wait for a throttle to the first one's delivery")
                .register(meters);
        drops.expect("peer-offline", "no-handler", "inbox-full", Outcome.LINK_LOST, Outcome.IGNORED);
        for (Priority priority : Priority.values()) {
            Gauge.builder("shardwire.gateway.queued", () -> queues.bytesOf(priority))
                    .description("Messages waiting in this gateway's throttles")
                    .tag("priority", priority.name())
                    .baseUnit("bytes")
                    .register(meters);
        }
    }

    void accepted(Transfer transfer) {
        long now = System.nanoTime();
        if (now - batchBeganNanos > BATCH_NANOS
                && !transfer.isQueued()
                && !transfer.outcome().isDone()) {
            batchBeganNanos = now;
            transfer.outcome().thenRun(() -> batches.record(System.nanoTime() - now, NANOSECONDS));
        }
    }

    @Override
    public void delivered(int packetCount) {
        messages.increment();
        packets.increment(packetCount);
    }

    @Override
    public void failed(String id, Refusal refusal) {
        drops.record(refusal.code(), id);
    }
}
