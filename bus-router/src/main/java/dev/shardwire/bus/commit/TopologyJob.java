package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.bus.topology.WorldClock;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.Objects;

/** Many creations, or one other change to the topology. */
final class TopologyJob implements Job {
    private final List<EditRequest<TopologyEdit, ?>> requests;
    private final Committer.Bounds bounds;
    private final boolean stepsAreFailing;
    private List<Runnable> answers = List.of();

    private record Announcement(String id, String oldPath, String newPath) {}

    TopologyJob(List<EditRequest<TopologyEdit, ?>> requests, Committer.Bounds bounds, boolean stepsAreFailing) {
        this.requests = requests;
        this.bounds = bounds;
        this.stepsAreFailing = stepsAreFailing;
    }

    @Override
    public Write plan(State state, long nowMicros) {
        TopologyEdit edit = new TopologyEdit(state.forest(), bounds.others(), bounds.maxDepth(), bounds.maxBuses());
        answers = requests.stream().map(request -> request.plan(edit)).toList();
        Write write = new Write(nowMicros);
        write.reliesOn().add(ChangeKind.SHAPED);
        // On a full Redis, a removal is what lets the steps go on.
        boolean mayWait = !stepsAreFailing || edit.changes().stream().noneMatch(Change.Removed.class::isInstance);
        for (String world : edit.alteredWorlds()) {
            WorldClock clock = state.traffic().clockOf(world);
            if (clock.isPaused() && state.forest().hasWorld(world)) {
                write.reliesOn().add(ChangeKind.SIMULATED);
            }
            if (mayWait && clock.isPaused() && state.traffic().nextDueMicros(world) <= clock.setToMicros()) {
                var due = new StepsDue(world, clock.setToMicros());
                answers = List.of(
                        () -> requests.forEach(request -> request.result().completeExceptionally(due)));
                return write;
            }
        }
        write.batch().changes().addAll(edit.changes());
        write.rootClaims().addAll(edit.claims());
        if (!edit.changes().isEmpty()) {
            write.marks().add(ChangeKind.SHAPED);
        }
        if (edit.displacesBuses()) {
            write.marks().add(ChangeKind.MOVED);
        }
        markWorlds(state.forest(), write);
        var retaining = new Retaining(state.retained(), write);
        edit.cleared().forEach(cleared -> retaining.clear(cleared.bus(), cleared.topic()));
        edit.histories().forEach(retaining::keepHistory);
        closeQueuesOfRemoved(state, write);
        edit.moves().forEach(move -> announce(move, write.batch()));
        return write;
    }

    @Override
    public void committed(String idPrefix) {
        answers.forEach(Runnable::run);
    }

    @Override
    public void fail(Refusal refusal) {
        requests.forEach(request -> request.result().completeExceptionally(refusal));
    }

    private static void markWorlds(Forest forest, Write write) {
        for (Change change : write.batch().changes()) {
            if (change instanceof Change.WorldSet set) {
                // Its clock and its seed go by the messages so far.
                write.reliesOn().add(ChangeKind.SIMULATED);
                if (set.world().sizeFromData()
                        != forest.world(set.world().name()).sizeFromData()) {
                    write.marks().add(ChangeKind.SIZING);
                }
            }
        }
    }

    private static void closeQueuesOfRemoved(State state, Write write) {
        var queueing = new Queueing(state, new Conflicts(), write);
        for (Change change : write.batch().changes()) {
            if (change instanceof Change.Removed removed) {
                write.reliesOn().add(ChangeKind.QUEUES);
                state.queues().on(removed.id()).forEach(queue -> queueing.close(queue, DropReason.BUS_GONE));
            }
        }
    }

    /** Once in each tree that there is afterwards. */
    private static void announce(TopologyEdit.Edited move, Batch batch) {
        Bus bus = move.bus();
        BusPath path = move.path();
        byte[] data = Json.bytes(new Announcement(bus.id(), bus.path().text(), path.text()));
        Bus newParent = move.parent();
        if (newParent != null) {
            batch.add(notice(Topics.ATTACHED, path, newParent.root().path(), data));
        } else {
            BusPath oldParent = Objects.requireNonNull(bus.parent()).path();
            batch.add(notice(Topics.DETACHED, oldParent, bus.root().path(), data));
            batch.add(notice(Topics.DETACHED, path, path, data));
        }
    }

    private static LoggedMessage notice(String topic, BusPath sender, BusPath root, byte[] data) {
        return new LoggedMessage(new Envelope(topic, sender, 0, new Audience.Subtree(root)), data);
    }
}
