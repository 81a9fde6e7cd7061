package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Step.Outcome;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusPath;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Plans the simulation up to one moment, leaving {@link Traffic} untouched until the plan comes back from the log.
 * Each step counts from when the one before it was due, not from when a replica got round to it, so a late or
 * restarted replica changes no timing.
 */
public final class Advance {
    /** One message with an absurd size would otherwise block a bus for good. */
    private static final long MAX_CARRY_MICROS = TimeUnit.DAYS.toMicros(1);

    private final Forest forest;
    private final Traffic traffic;
    private final Bounds bounds;
    private final long nowMicros;
    private final Iterator<Due> logged;
    private final PriorityQueue<Due> planned = new PriorityQueue<>(Due.ORDER);
    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private final Map<Flight, List<Step>> steps = new LinkedHashMap<>();
    private final Map<Bus, Long> routeWeights = new HashMap<>();
    private @Nullable Due nextLogged;
    private long launches;
    private long launchedWeight;

    /** What ends a branch, and what refuses a publish. */
    public record Bounds(Duration maxBacklog, long maxInTransitBytes) {}

    /** Hears what subscribers have to be told. */
    public interface Listener {
        void reached(Flight flight, BusPath bus);

        void dropped(Flight flight, Route.Stop stop, Outcome why);

        /** Whether the plan is as large as a log entry should get. */
        boolean isFull();
    }

    /** A simulated message asking to start. */
    public record Departure(String topic, double size, Bus sender, Bus top, int dataBytes) {}

    public Advance(Forest forest, Traffic traffic, Bounds bounds, long nowMicros) {
        this.forest = forest;
        this.traffic = traffic;
        this.bounds = bounds;
        this.nowMicros = Math.max(nowMicros, traffic.clockMicros());
        logged = traffic.schedule();
        nextLogged = logged.hasNext() ? logged.next() : null;
    }

    /** Takes the steps that are due, oldest first, and says whether that was all of them. */
    public boolean takeDueSteps(Listener listener) {
        for (Due due = earliest(); due != null && due.atMicros() <= nowMicros; due = earliest()) {
            if (listener.isFull()) {
                return false;
            }
            if (due.equals(nextLogged)) {
                nextLogged = logged.hasNext() ? logged.next() : null;
            } else {
                planned.remove();
            }
            take(due, listener);
        }
        return true;
    }

    /** Queues all the messages on their first buses, or refuses and queues none. Due steps must be taken first. */
    public List<Launch> launch(List<Departure> departures) {
        Map<String, Long> busyUntil = new HashMap<>();
        List<Long> dueMicros = new ArrayList<>();
        long weight = launchedWeight;
        for (Departure departure : departures) {
            Bus first = departure.sender();
            long start = Math.max(nowMicros, busyUntil.getOrDefault(first.id(), busyUntil(first)));
            long carry = Timing.carryMicros(departure.size(), first);
            if (isCongested(start - nowMicros, carry)) {
                throw congested(first, start - nowMicros, carry);
            }
            weight += routeWeights.computeIfAbsent(departure.top(), Advance::routeWeight) + departure.dataBytes();
            if (traffic.weight() + weight > bounds.maxInTransitBytes()) {
                throw Refusal.tooMany("Simulated messages and their routes may take " + bounds.maxInTransitBytes()
                        + " bytes (shardwire.bus.max-in-transit-size). Wait for some to arrive, or use 'within'.");
            }
            busyUntil.put(first.id(), start + carry);
            dueMicros.add(start + carry);
        }
        // Routes are built only now, or each refusal would cost as much as the tree is large.
        List<Launch> accepted = new ArrayList<>();
        for (Departure departure : departures) {
            launches++;
            Route route = Route.of(departure.sender(), departure.top());
            accepted.add(new Launch(
                    traffic.lastSerial() + launches,
                    departure.topic(),
                    departure.size(),
                    route,
                    nowMicros,
                    dueMicros.get(accepted.size())));
        }
        busyUntilMicros.putAll(busyUntil);
        launchedWeight = weight;
        return accepted;
    }

    public long launchedBytes() {
        return launchedWeight;
    }

    public List<Progress> progress() {
        List<Progress> progress = new ArrayList<>();
        steps.forEach((flight, taken) -> progress.add(new Progress(flight.id(), taken, lands(flight, taken))));
        return progress;
    }

    private static long routeWeight(Bus top) {
        return Launch.weight(top.subtree().stream().map(Bus::path));
    }

    private static boolean lands(Flight flight, List<Step> taken) {
        int queued = flight.queued();
        for (Step step : taken) {
            queued += switch (step.outcome()) {
                case QUEUED -> 1;
                case REACHED, BUS_GONE -> -1;
                case LINK_GONE, CONGESTED -> 0;
            };
        }
        return queued == 0;
    }

    private @Nullable Due earliest() {
        Due next = planned.peek();
        return next == null || (nextLogged != null && Due.ORDER.compare(nextLogged, next) < 0) ? nextLogged : next;
    }

    private void take(Due due, Listener listener) {
        Flight flight = due.flight();
        Bus bus = forest.withId(flight.stop(due.stop()).busId());
        if (bus == null) {
            note(flight, new Step(due.stop(), Outcome.BUS_GONE, due.atMicros()), listener);
            return;
        }
        note(flight, new Step(due.stop(), Outcome.REACHED, due.atMicros()), listener);
        listener.reached(flight, bus.path());
        for (int onward : flight.onwardFrom(due.stop())) {
            note(flight, passOn(flight, bus, onward, due.atMicros()), listener);
        }
    }

    private Step passOn(Flight flight, Bus from, int stop, long atMicros) {
        Bus to = forest.withId(flight.stop(stop).busId());
        if (to == null || !to.isLinkedTo(from)) {
            return new Step(stop, Outcome.LINK_GONE, atMicros);
        }
        long start = Math.max(atMicros, busyUntil(to));
        long carry = Timing.carryMicros(flight.launch().size(), to);
        if (isCongested(start - atMicros, carry)) {
            return new Step(stop, Outcome.CONGESTED, atMicros);
        }
        busyUntilMicros.put(to.id(), start + carry);
        planned.add(new Due(start + carry, flight, stop));
        return new Step(stop, Outcome.QUEUED, start + carry);
    }

    private void note(Flight flight, Step step, Listener listener) {
        steps.computeIfAbsent(flight, first -> new ArrayList<>()).add(step);
        if (step.outcome().isDrop()) {
            listener.dropped(flight, flight.stop(step.stop()), step.outcome());
        }
    }

    private long busyUntil(Bus bus) {
        return busyUntilMicros.getOrDefault(bus.id(), traffic.busyUntilMicros(bus.id()));
    }

    private boolean isCongested(long backlogMicros, long carryMicros) {
        return backlogMicros > TimeUnit.MICROSECONDS.convert(bounds.maxBacklog()) || carryMicros > MAX_CARRY_MICROS;
    }

    private Refusal congested(Bus bus, long backlogMicros, long carryMicros) {
        String cause = carryMicros > MAX_CARRY_MICROS
                ? " would take more than a day to carry this size. Send less, or raise its bandwidth."
                : " has " + backlogMicros / 1000 + " ms of backlog, over the limit of "
                        + bounds.maxBacklog().toMillis() + " ms. Publish again later.";
        return new Refusal(429, Outcome.CONGESTED.code(), bus.path() + cause);
    }
}
