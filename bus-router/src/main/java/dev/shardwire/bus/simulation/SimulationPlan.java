package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Step.Outcome;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Plans the simulation up to one moment, leaving {@link Traffic} untouched until the plan comes back from the log.
 * Each step counts from when the one before it was due, not from when a replica got round to it, so a late or
 * restarted replica changes no timing.
 */
public final class SimulationPlan {
    /** One message with an absurd size would otherwise block a bus for good. */
    private static final long MAX_CARRY_MICROS = TimeUnit.DAYS.toMicros(1);

    /** Every replica's state loop applies an entry in one go. */
    private static final int STEPS_IN_A_PLAN = 8192;

    private static final int STEPS_IN_A_TURN = 64;

    private final Forest forest;
    private final Traffic traffic;
    private final Bounds bounds;
    private final long nowMicros;
    private final Listener listener;
    private final Map<String, DueSteps> byRootId = new HashMap<>();
    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private final Map<SimulatedMessage, List<Step>> steps = new LinkedHashMap<>();
    private final Map<Bus, Long> routeWeights = new HashMap<>();
    private final TransitBytes started = new TransitBytes();
    private long starts;
    private int stepsTaken;

    /** What ends a branch, and what refuses a publish. */
    /** @param bytesElsewhere what is in transit in the other partitions */
    public record Bounds(Duration maxBacklog, long maxInTransitBytes, LongSupplier bytesElsewhere) {}

    /** Hears what subscribers have to be told. */
    public interface Listener {
        void reached(SimulatedMessage message, BusPath bus);

        void dropped(SimulatedMessage message, Route.Stop stop, Outcome why);

        /** Whether the plan is as large as a log entry should get. */
        boolean isFull();
    }

    /** A simulated message asking to start. */
    public record StartRequest(
            Attributes attributes, String owner, String topic, double size, Bus sender, Bus top, int dataBytes) {}

    public SimulationPlan(Forest forest, Traffic traffic, Bounds bounds, long nowMicros, Listener listener) {
        this.forest = forest;
        this.traffic = traffic;
        this.bounds = bounds;
        this.nowMicros = nowMicros;
        this.listener = listener;
    }

    /** Takes as many of the due steps as fit. The trees take turns, so that one's backlog delays no other. */
    public void takeDueSteps() {
        Queue<String> inTurn = new ArrayDeque<>(traffic.dueTrees(nowMicros));
        while (!inTurn.isEmpty() && !isFull()) {
            String rootId = inTurn.remove();
            if (!takeUpTo(STEPS_IN_A_TURN, dueIn(rootId))) {
                inTurn.add(rootId);
            }
        }
    }

    /** Takes the due steps of this bus's tree, and says whether all of them fitted. */
    public boolean catchUp(Bus bus) {
        return takeUpTo(STEPS_IN_A_PLAN, dueIn(bus.root().id()));
    }

    /** Queues all the messages on their first buses, or refuses and queues none. Their trees must have caught up. */
    public List<SimulatedPublish> start(List<StartRequest> requests) {
        Map<String, Long> busyUntil = new HashMap<>();
        List<Long> dueMicros = new ArrayList<>();
        TransitBytes added = new TransitBytes();
        for (StartRequest request : requests) {
            Bus first = request.sender();
            long now = nowOn(first);
            long start = Math.max(now, busyUntil.getOrDefault(first.id(), busyUntil(first)));
            long carry = first.state().carryMicros(request.size());
            if (isCongested(start - now, carry)) {
                throw congested(first, start - now, carry);
            }
            long weight = routeWeights.computeIfAbsent(request.top(), SimulationPlan::routeWeight)
                    + request.dataBytes()
                    + request.attributes().chars();
            requireRoom(request.owner(), weight, added);
            added.add(request.owner(), weight);
            busyUntil.put(first.id(), start + carry);
            dueMicros.add(start + carry);
        }
        // Routes are built only now, or each refusal would cost as much as the tree is large.
        List<SimulatedPublish> accepted = new ArrayList<>();
        for (StartRequest request : requests) {
            starts++;
            accepted.add(new SimulatedPublish(
                    request.attributes(),
                    request.owner(),
                    traffic.lastSerial() + starts,
                    request.topic(),
                    request.size(),
                    Route.of(request.sender(), request.top()),
                    nowOn(request.sender()),
                    dueMicros.get(accepted.size())));
        }
        busyUntilMicros.putAll(busyUntil);
        started.addAll(added);
        return accepted;
    }

    public long startedBytes() {
        return started.bytes();
    }

    public List<Progress> progress() {
        List<Progress> progress = new ArrayList<>();
        steps.forEach((message, taken) -> progress.add(new Progress(message.id(), taken, lands(message, taken))));
        return progress;
    }

    private static long routeWeight(Bus top) {
        return SimulatedPublish.weight(top.subtree().stream().map(Bus::path));
    }

    private static boolean lands(SimulatedMessage message, List<Step> taken) {
        int queued = message.queued();
        for (Step step : taken) {
            queued += switch (step.outcome()) {
                case QUEUED -> 1;
                case REACHED, BUS_GONE -> -1;
                case LINK_GONE, CONGESTED -> 0;
            };
        }
        return queued == 0;
    }

    /** An owner may hold as much as it leaves free. Its only message may take more, or the largest could never start. */
    private void requireRoom(String owner, long weight, TransitBytes added) {
        long held = traffic.load().bytesOf(owner) + started.bytesOf(owner) + added.bytesOf(owner);
        long taken = bounds.bytesElsewhere().getAsLong() + traffic.bytes() + started.bytes() + added.bytes();
        long left = bounds.maxInTransitBytes() - taken - weight;
        if (left < (held == 0 ? 0 : held + weight)) {
            throw Refusal.tooMany("Simulated messages and their routes may take " + bounds.maxInTransitBytes()
                    + " bytes (shardwire.bus.max-in-transit-size), and one sender's as much as they leave free."
                    + " Wait for some to arrive, or use 'within'.");
        }
    }

    private DueSteps dueIn(String rootId) {
        return byRootId.computeIfAbsent(rootId, first -> new DueSteps(traffic.scheduleOf(rootId), nowMicros));
    }

    private long nowOn(Bus bus) {
        return dueIn(bus.root().id()).nowMicros();
    }

    private boolean isFull() {
        return stepsTaken >= STEPS_IN_A_PLAN || listener.isFull();
    }

    /** Says whether none is left. */
    private boolean takeUpTo(int count, DueSteps tree) {
        DueStep due = tree.peek();
        for (int taken = 0; due != null && taken < count && !isFull(); taken++) {
            tree.remove(due);
            take(due, tree);
            due = tree.peek();
        }
        return due == null;
    }

    private void take(DueStep due, DueSteps tree) {
        SimulatedMessage message = due.message();
        Bus bus = forest.withId(message.stop(due.stop()).busId());
        if (bus == null) {
            note(message, new Step(due.stop(), Outcome.BUS_GONE, due.atMicros()));
            return;
        }
        note(message, new Step(due.stop(), Outcome.REACHED, due.atMicros()));
        listener.reached(message, bus.path());
        for (int onward : message.onwardFrom(due.stop())) {
            note(message, passOn(message, bus, onward, due.atMicros(), tree));
        }
    }

    private Step passOn(SimulatedMessage message, Bus from, int stop, long atMicros, DueSteps tree) {
        Bus to = forest.withId(message.stop(stop).busId());
        if (to == null || !to.isLinkedTo(from)) {
            return new Step(stop, Outcome.LINK_GONE, atMicros);
        }
        long start = Math.max(atMicros, busyUntil(to));
        long carry = to.state().carryMicros(message.publish().size());
        if (isCongested(start - atMicros, carry)) {
            return new Step(stop, Outcome.CONGESTED, atMicros);
        }
        busyUntilMicros.put(to.id(), start + carry);
        tree.add(new DueStep(start + carry, message, stop));
        return new Step(stop, Outcome.QUEUED, start + carry);
    }

    private void note(SimulatedMessage message, Step step) {
        stepsTaken++;
        steps.computeIfAbsent(message, first -> new ArrayList<>()).add(step);
        if (step.outcome().isDrop()) {
            listener.dropped(message, message.stop(step.stop()), step.outcome());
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
