package dev.shardwire.gateway.routing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Queues;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.springframework.stereotype.Component;

/** What an operator sees of the messages that leave from this gateway. Use it on the state loop. */
@Component
public final class DeliveryMeters implements Dispatcher.Listener {
    private final Drops drops;
    private final StateLoop loop;
    private final Timer batches;
    // Not volatile, since a scrape may as well be a moment behind.
    private long messages;
    private long packets;
    private boolean isInBatch;

    DeliveryMeters(StateLoop loop, Queues queues, Drops drops, MeterRegistry meters) {
        this.drops = drops;
        this.loop = loop;
        FunctionCounter.builder("shardwire.gateway.deliveries", this, counts -> counts.messages)
                .register(meters);
        FunctionCounter.builder("shardwire.gateway.packets", this, counts -> counts.packets)
                .register(meters);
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

    /** What one round of the state loop accepts is a batch, which is timed by its first message. */
    void accepted(Transfer transfer) {
        if (!isInBatch && !transfer.isQueued() && !transfer.outcome().isDone()) {
            isInBatch = true;
            loop.execute(() -> isInBatch = false);
            long beganNanos = System.nanoTime();
            transfer.outcome().thenRun(() -> batches.record(System.nanoTime() - beganNanos, NANOSECONDS));
        }
    }

    @Override
    public void delivered(int packetCount) {
        messages++;
        packets += packetCount;
    }

    @Override
    public void failed(String id, Refusal refusal) {
        drops.record(refusal.code(), id);
    }
}
