package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.WorkQueues;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns the steps of simulated messages into what subscribers get. */
final class Arrivals implements SimulationPlan.Listener {
    /** Arrivals are logged without their data, but whoever reads the entry has to hold it. */
    private static final int MAX_DATA_BYTES = 2 << 20;

    private final List<Dropped> dropped = new ArrayList<>();
    private final Set<String> arrivedIds = new HashSet<>();
    private final Batch batch;
    private final Forest forest;
    private final WorkQueues queues;
    private @Nullable SimulatedMessage current;
    private List<BusPath> reached = new ArrayList<>();
    private long reachedAtMicros;
    private long bytes;
    private long dataBytes;

    Arrivals(Batch batch, State state) {
        this.batch = batch;
        forest = state.forest();
        queues = state.queues();
    }

    /** Buses that one message reaches in a row and at one time share one arrival. */
    @Override
    public void reached(SimulatedMessage message, BusPath bus, long atMicros) {
        if (!message.equals(current) || atMicros != reachedAtMicros) {
            SimulatedPublish publish = message.publish();
            current = message;
            reachedAtMicros = atMicros;
            reached = new ArrayList<>();
            Envelope envelope = new Envelope(
                    publish.topic(),
                    publish.route().sender().path(),
                    publish.size(),
                    new Audience.Buses(reached),
                    publish.shown(atMicros));
            add(new LoggedMessage(envelope, message.data(), message.id(), publish.attributes()));
        }
        reached.add(bus);
        bytes += bus.text().length() + 32;
        if (!queues.isEmpty()) {
            countJobs(message, bus);
        }
    }

    @Override
    public void dropped(SimulatedMessage message, Route.Stop stop, Step step) {
        Dropped notice =
                new Dropped(message.id(), step.outcome().code(), stop.path().text(), null);
        dropped.add(notice);
        Bus sender = forest.withId(message.publish().route().sender().busId());
        if (sender != null) {
            Audience itself = new Audience.Buses(List.of(sender.path()));
            long atMicros = message.publish().shown(step.atMicros());
            add(new LoggedMessage(
                    new Envelope(Topics.DROPPED, sender.path(), 0, itself, atMicros), Json.bytes(notice)));
        }
    }

    @Override
    public boolean isFull() {
        return bytes > Committer.BATCH_BYTES || dataBytes > MAX_DATA_BYTES;
    }

    List<Dropped> dropped() {
        return dropped;
    }

    /** A job is stored with its data. */
    private void countJobs(SimulatedMessage message, BusPath bus) {
        int jobs = queues.matching(new Envelope(message.publish().topic(), bus, 0, new Audience.Buses(List.of(bus))))
                .size();
        bytes += jobs == 0 ? 0 : message.data().length + (long) jobs * Committer.BATCH_BYTES / Queueing.ENTRY_JOBS;
    }

    private void add(LoggedMessage message) {
        batch.add(message);
        Envelope envelope = message.envelope();
        bytes += envelope.topic().length()
                + envelope.sender().text().length()
                + message.attributes().chars()
                + 64;
        if (message.publishedAs() == null) {
            bytes += message.data().length;
        } else if (arrivedIds.add(message.publishedAs())) {
            dataBytes += message.data().length;
        }
    }
}
