package dev.shardwire.naming.simulation;

import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the commit script does, in memory. It also notes, in a plain map of its own, who was there at each revision. */
final class FakeRedis {
    boolean away;
    boolean full;

    private final List<List<Op>> log = new ArrayList<>();
    private final Map<Cursor, Map<String, Long>> history = new HashMap<>();
    private final Map<Room, Long> horizons = new EnumMap<>(Room.class);
    private Registry state;
    private int epochs;

    FakeRedis() {
        empty();
    }

    String epoch() {
        return state.epoch();
    }

    long head() {
        return log.size();
    }

    List<Op> entry(long position) {
        return log.get((int) position - 1);
    }

    /** Each id with the revision at which it was written. */
    Map<String, Long> entriesAt(Cursor cursor) {
        return history.get(cursor);
    }

    Registry load() {
        Registry loaded = new Registry(epoch(), head(), state.revision());
        horizons.forEach(loaded::forgetUpTo);
        return copy(state, loaded);
    }

    void empty() {
        restore(new Registry("", 0, 0));
    }

    void newEpoch() {
        restore(state);
    }

    void restore(Registry older) {
        state = copy(older, new Registry("epoch-" + (100 + ++epochs), head(), 0));
        horizons.clear();
        Map<String, Long> entries = new HashMap<>();
        state.instancesOf(World.SERVICE)
                .forEach(instance ->
                        entries.put(instance.id().id(), instance.version().revision()));
        history.put(state.cursor(), entries);
    }

    CommitLog.Verdict commit(Draft draft) {
        if (full && draft.needsRoom()) {
            return new CommitLog.Full(Refusal.unavailable("Redis is full."));
        }
        if (!draft.epoch().equals(epoch())) {
            return new CommitLog.EpochOver();
        }
        List<String> reads = new ArrayList<>(draft.reads());
        draft.ops().stream().filter(Op.Put.class::isInstance).forEach(put -> reads.add(put.name()));
        for (long missed = draft.position() + 1; missed <= head(); missed++) {
            for (Op op : entry(missed)) {
                if (reads.contains(op.name())) {
                    return new CommitLog.Conflict(head());
                }
            }
        }
        long revisionBefore = state.revision();
        if (!draft.ops().isEmpty()) {
            log.add(draft.ops());
            draft.ops().forEach(this::apply);
        }
        return new CommitLog.Committed(head(), revisionBefore);
    }

    private void apply(Op op) {
        Cursor before = state.cursor();
        state.apply(op);
        if (op instanceof Op.Forget forget) {
            horizons.merge(Room.of(forget.id().service()), forget.horizon(), Math::max);
        } else if (op instanceof Op.OnInstance step && (op instanceof Op.Put || op instanceof Op.Bury)) {
            Map<String, Long> entries = new HashMap<>(history.get(before));
            if (step.id().service().equals(World.SERVICE)) {
                entries.compute(step.id().id(), (id, old) -> op instanceof Op.Put ? before.revision() + 1 : null);
            }
            history.put(state.cursor(), entries);
        }
    }

    private static Registry copy(Registry from, Registry to) {
        for (Instance instance : from.instancesOf(World.SERVICE)) {
            to.store(instance);
            if (from.leaseDate(instance.id()) != null) {
                to.apply(new Op.Date(instance.id(), from.leaseDate(instance.id())));
            }
        }
        from.instancesOf(Services.P2P_PEER).forEach(to::store);
        Room.ALL.forEach(room -> from.tombstones(room).forEach(to::store));
        to.holders().putAll(from.holders());
        return to;
    }
}
