package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Step.Outcome;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.WorldState;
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
    private final long realMicros;
    private final Listener listener;
    private final Map<String, DueSteps> byRootId = new HashMap<>();
    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private final Map<SimulatedMessage, Taken> steps = new LinkedHashMap<>();
    private final Map<Bus, Long> routeWeights = new HashMap<>();
    private final TransitBytes started = new TransitBytes();
    private final Map<String, Long> startsByWorld = new HashMap<>();
    private long starts;
    private int stepsTaken;

    /**
     * What ends a branch, and what refuses a publish.
     *
     * @param bytesElsewhere what is in transit in the other partitions
     */
    public record Bounds(Duration maxBacklog, long maxInTransitBytes, LongSupplier bytesElsewhere) {}

    /** Hears what subscribers have to be told. */
    public interface Listener {
        void reached(SimulatedMessage message, BusPath bus, long atMicros);

        void dropped(SimulatedMessage message, Route.Stop stop, Step step);

        /** Whether the plan is as large as a log entry should get. */
        boolean isFull();
    }

    /** A simulated message asking to start. */
    public record StartRequest(
            Attributes attributes, String owner, String topic, double size, Bus sender, Bus top, int dataBytes) {}

    public SimulationPlan(Forest forest, Traffic traffic, Bounds bounds, long realMicros, Listener listener) {
        this.forest = forest;
        this.traffic = traffic;
        this.bounds = bounds;
        this.realMicros = realMicros;
        this.listener = listener;
    }

    /** Takes as many of the due steps as fit. The trees take turns, so that one's backlog delays no other. */
    public void takeDueSteps() {
        Queue<String> inTurn = new ArrayDeque<>(traffic.dueTrees(realMicros));
        while (!inTurn.isEmpty() && !isFull()) {
            String rootId = inTurn.remove();
            DueSteps tree = byRootId.computeIfAbsent(rootId, first -> traffic.dueSteps(rootId, realMicros));
            if (!takeUpTo(STEPS_IN_A_TURN, tree)) {
                inTurn.add(rootId);
            }
        }
    }

    /** Takes the due steps of this bus's tree, and says whether all of them fitted. */
    public boolean catchUp(Bus bus) {
        DueSteps tree = dueIn(bus);
        // A message that has just started may be about to pass here, and a paused world's order must not depend on
        // batches.
        boolean mayBePassed = tree.hasDueStart
                && bus.state().link().bandwidth() != LinkSettings.UNLIMITED
                && forest.world(bus.world()).clock().isPaused();
        return !mayBePassed && takeUpTo(STEPS_IN_A_PLAN, tree);
    }

    /** Queues all the messages on their first buses, or refuses and queues none. Their trees must have caught up. */
    public List<SimulatedPublish> start(List<StartRequest> requests) {
        Map<String, Long> busyUntil = new HashMap<>();
        TransitBytes added = new TransitBytes();
        for (StartRequest request : requests) {
            Bus first = request.sender();
            long now = nowOn(first);
            long start = Math.max(now, busyUntil.getOrDefault(first.id(), busyUntil(first)));
            long carry = first.state().link().carryMicros(request.size());
            if (!first.state().link().isDown()) {
                if (isCongested(start - now, carry)) {
                    throw congested(first, start - now, carry);
                }
                busyUntil.put(first.id(), start + carry);
            }
            long weight = routeWeights.computeIfAbsent(request.top(), SimulationPlan::routeWeight)
                    + request.dataBytes()
                    + request.attributes().chars();
            requireRoom(request.owner(), weight, added);
            added.add(request.owner(), weight);
        }
        started.addAll(added);
        // Routes are built only now, or each refusal would cost as much as the tree is large.
        return requests.stream().map(this::launch).toList();
    }

    public long startedBytes() {
        return started.bytes();
    }

    public List<Progress> progress() {
        List<Progress> progress = new ArrayList<>();
        steps.forEach((message, taken) ->
                progress.add(new Progress(message.id(), taken.steps, message.queued() + taken.queued == 0)));
        return progress;
    }

    private SimulatedPublish launch(StartRequest request) {
        Bus sender = request.sender();
        WorldState world = forest.world(sender.world());
        long number = traffic.started(world.name()) + startsByWorld.merge(world.name(), 1L, Long::sum);
        Chance chance = Chance.of(world.seed(), number - world.seededAtMessage());
        long now = nowOn(sender);
        Step first = sender.state().link().isDown()
                ? new Step(0, Outcome.QUEUED, now, now, Outcome.BUS_DOWN)
                : queue(0, sender, sender.path(), request.size(), chance, now);
        dueIn(sender).hasDueStart |= first.atMicros() == now && first.fate() == Outcome.REACHED;
        starts++;
        return new SimulatedPublish(
                request.attributes(),
                request.owner(),
                world.name(),
                world.clock().originMicros(),
                chance,
                traffic.lastSerial() + starts,
                request.topic(),
                request.size(),
                Route.of(sender, request.top()),
                now,
                first);
    }

    private static long routeWeight(Bus top) {
        return SimulatedPublish.weight(top.subtree().stream().map(Bus::path));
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

    private DueSteps dueIn(Bus bus) {
        return byRootId.computeIfAbsent(bus.root().id(), rootId -> traffic.dueSteps(rootId, bus.world(), realMicros));
    }

    private long nowOn(Bus bus) {
        return dueIn(bus).nowMicros();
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
        Taken taken = steps.computeIfAbsent(message, first -> new Taken());
        taken.queued--;
        Bus bus = forest.withId(message.stop(due.stop()).busId());
        Outcome outcome = bus == null ? Outcome.BUS_GONE : bus.state().link().isDown() ? Outcome.BUS_DOWN : due.fate();
        note(message, new Step(due.stop(), outcome, due.atMicros()), taken);
        if (bus != null && outcome == Outcome.REACHED) {
            listener.reached(message, bus.path(), due.atMicros());
            for (int onward : message.onwardFrom(due.stop())) {
                Step step = passOn(message, bus, onward, due.atMicros());
                note(message, step, taken);
                if (step.outcome() == Outcome.QUEUED) {
                    taken.queued++;
                    tree.add(DueStep.of(message, step));
                }
            }
        }
    }

    private Step passOn(SimulatedMessage message, Bus from, int stop, long atMicros) {
        Bus to = forest.withId(message.stop(stop).busId());
        if (to == null || !to.isLinkedTo(from)) {
            return new Step(stop, Outcome.LINK_GONE, atMicros);
        }
        if (to.state().link().isDown()) {
            return new Step(stop, Outcome.BUS_DOWN, atMicros);
        }
        SimulatedPublish publish = message.publish();
        if (isCongested(busyUntil(to) - atMicros, to.state().link().carryMicros(publish.size()))) {
            return new Step(stop, Outcome.CONGESTED, atMicros);
        }
        return queue(stop, to, message.stop(stop).path(), publish.size(), publish.chance(), atMicros);
    }

    /** A message that will be lost occupies the bus all the same. */
    private Step queue(int stop, Bus bus, BusPath publishedPath, double size, Chance chance, long atMicros) {
        LinkSettings link = bus.state().link();
        long freeAt = Math.max(atMicros, busyUntil(bus)) + link.carryMicros(size);
        busyUntilMicros.put(bus.id(), freeAt);
        Chance here = link.loss() > 0 || link.jitterMicros() > 0 ? chance.on(publishedPath) : chance;
        long due = freeAt + link.latencyMicros() + here.jitterMicros(link.jitterMicros());
        return new Step(stop, Outcome.QUEUED, due, freeAt, here.loses(link.loss()) ? Outcome.LOST : Outcome.REACHED);
    }

    private void note(SimulatedMessage message, Step step, Taken taken) {
        stepsTaken++;
        taken.steps.add(step);
        if (step.outcome().isDrop()) {
            listener.dropped(message, message.stop(step.stop()), step);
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
                        + bounds.maxBacklog().toMillis() + " ms. Publish again once its clock has moved on.";
        return new Refusal(429, Outcome.CONGESTED.code(), bus.path() + cause);
    }

    /** One message's steps in this plan. */
    private static final class Taken {
        final List<Step> steps = new ArrayList<>();

        /** On how many more buses it is queued after them. */
        int queued;
    }
}
