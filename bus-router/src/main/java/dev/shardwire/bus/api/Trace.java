package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a message has been. Buses go by the paths that they had when it was published. */
record Trace(
        String id,
        String topic,
        String sender,
        BigDecimal size,
        Instant publishedAt,

        @Schema(description = "For simulated data: on its world's clock") @Nullable
        BigDecimal publishedAtMs,

        @Schema(description = "In order of time") List<Visit> reached,

        @Schema(description = "Those with a time are queued on their bus, and due then")
        List<Visit> pending,

        @Schema(description = "The first bus of each branch that ended early")
        List<Visit> dropped,

        @Schema(description = "For real data: the tree has changed since, so buses may be missing here")
        boolean partial) {

    record Visit(
            String bus,

            @Schema(description = "The bus that passed it here; none for the sender") @Nullable
            String from,

            @Nullable Instant at,

            @Schema(description = "For simulated data: on its world's clock") @Nullable
            BigDecimal atMs,

            @Schema(description = "Since the publish") @Nullable
            BigDecimal afterMs,

            @Schema(description = "link-gone, bus-gone, bus-congested, bus-down or lost") @Nullable
            String reason) {}

    static Trace of(SimulatedMessage message) {
        SimulatedPublish publish = message.publish();
        Route route = publish.route();
        long publishedMicros = publish.publishedMicros();
        Trace trace = empty(
                message.id(),
                new Envelope(
                        publish.topic(),
                        route.sender().path(),
                        publish.size(),
                        new Audience.Buses(List.of()),
                        publish.shown(publishedMicros)),
                publishedMicros,
                false);
        boolean[] cutOff = new boolean[route.stops().size()];
        for (int stop = 0; stop < cutOff.length; stop++) {
            Step step = message.at(stop);
            cutOff[stop] = step == null
                    ? cutOff[route.stops().get(stop).from()]
                    : step.outcome().isDrop();
            if (step != null) {
                trace.listFor(step.outcome())
                        .add(visit(route, step, publishedMicros, JsonEncoder.millis(publish.shown(step.atMicros()))));
            } else if (!cutOff[stop]) {
                trace.pending.add(
                        new Visit(route.stops().get(stop).path().text(), from(route, stop), null, null, null, null));
            }
        }
        trace.reached.sort(Comparator.comparing(Visit::at));
        return trace;
    }

    /** Real data reaches its whole route at once and stores none, so this follows the buses that are still in place. */
    static Trace of(NumberedBatch batch, int index, Forest forest) {
        Envelope envelope = batch.logged(index).envelope();
        long atMicros = batch.batch().atMicros();
        Bus sender = forest.at(envelope.sender());
        if (sender == null || sender.pathSinceEntry() > batch.number()) {
            return empty(batch.id(index), envelope, atMicros, true);
        }
        boolean partial = sender.treeReshapedAfter(batch.number());
        Trace trace = empty(batch.id(index), envelope, atMicros, partial);
        Bus top = envelope.audience() instanceof Audience.Subtree subtree ? forest.at(subtree.top()) : null;
        Route route =
                top != null ? Route.of(sender, top) : new Route(List.of(new Route.Stop(sender.id(), sender.path(), 0)));
        for (int stop = 0; stop < route.stops().size(); stop++) {
            Bus bus = forest.withId(route.stops().get(stop).busId());
            if (bus != null && bus.pathSinceEntry() <= batch.number()) {
                trace.reached.add(visit(route, new Step(stop, Step.Outcome.REACHED, atMicros), atMicros, null));
            }
        }
        return trace;
    }

    /** Leaves out the buses that the caller may not see. */
    void narrowTo(Grant grant) {
        grant.require("id", new BusPath(sender));
        for (List<Visit> visits : List.of(reached, pending, dropped)) {
            visits.removeIf(visit -> !grant.covers(new BusPath(visit.bus)));
        }
    }

    private List<Visit> listFor(Step.Outcome outcome) {
        return switch (outcome) {
            case REACHED -> reached;
            case QUEUED -> pending;
            case LINK_GONE, BUS_GONE, CONGESTED, LOST, BUS_DOWN -> dropped;
        };
    }

    private static Trace empty(String id, Envelope envelope, long atMicros, boolean partial) {
        return new Trace(
                id,
                envelope.topic(),
                envelope.sender().text(),
                JsonEncoder.plain(envelope.size()),
                instant(atMicros),
                envelope.isTimed() ? JsonEncoder.millis(envelope.atMicros()) : null,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                partial);
    }

    private static Visit visit(Route route, Step step, long publishedMicros, @Nullable BigDecimal atMs) {
        return new Visit(
                route.stops().get(step.stop()).path().text(),
                from(route, step.stop()),
                instant(step.atMicros()),
                atMs,
                JsonEncoder.millis(step.atMicros() - publishedMicros),
                step.outcome().isDrop() ? step.outcome().code() : null);
    }

    private static @Nullable String from(Route route, int stop) {
        return stop == 0 ? null : route.before(stop).path().text();
    }

    private static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
