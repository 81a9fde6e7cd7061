package dev.shardwire.naming.simulation;

import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.commit.Identity;
import dev.shardwire.naming.liveness.Clocks;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.replica.Pools;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** One launch of a real {@link Replica}, with simulated connections to Redis and to its clients. */
final class ReplicaProcess implements CommitLog {

    final Replica replica;
    final List<Pool> pools = new ArrayList<>();
    final List<Client.Connection> connections = new ArrayList<>();
    boolean alive = true;
    boolean cutOff;
    boolean losesNextReply;

    private final World world;
    private final Timeline.Wire toRedis;
    private final Timeline.Wire fromRedis;
    private final Queue<Runnable> heldWhilePaused = new ArrayDeque<>();
    private boolean paused;

    ReplicaProcess(World world, String name) {
        this.world = world;
        Timeline time = world.time;
        toRedis = time.new Wire();
        fromRedis = time.new Wire();
        replica = new Replica(
                new Identity(name, () -> ""),
                new Replica.Rules(World.TIMING, World.CAPACITY, world.memory.syncPartBytes()),
                poolsOf(world.memory),
                new Clocks(time::nowMs, () -> Instant.ofEpochMilli(time.nowMs())),
                this,
                task -> time.after(0, () -> run(task)),
                new Replica.Observer() {});
        time.every(100, () -> alive, () -> {
            if (!paused) {
                follow(world.redis.head());
                replica.onTick();
            }
        });
    }

    /** Runs something on the replica's thread. */
    void run(Runnable task) {
        if (paused) {
            heldWhilePaused.add(task);
        } else if (alive) {
            task.run();
        }
    }

    boolean isPaused() {
        return paused;
    }

    void pause() {
        paused = true;
    }

    void resume() {
        paused = false;
        while (!heldWhilePaused.isEmpty()) {
            run(heldWhilePaused.remove());
        }
    }

    void kill() {
        alive = false;
        List.copyOf(connections).forEach(Client.Connection::onServerGone);
    }

    @Override
    public void commit(Draft draft, Consumer<Verdict> onVerdict) {
        toRedis.carry(() -> {
            if (!reachesRedis()) {
                // A refused connection says so; a frozen one says nothing.
                if (world.time.between(0, 1) == 0) {
                    run(() -> onVerdict.accept(noAnswer()));
                }
                return;
            }
            Verdict verdict = world.redis.commit(draft);
            Verdict heard = losesNextReply ? noAnswer() : verdict;
            losesNextReply = false;
            long head = world.redis.head();
            fromRedis.carry(() -> run(() -> {
                follow(head);
                onVerdict.accept(heard);
            }));
        });
    }

    private void follow(long upTo) {
        if (!reachesRedis()) {
            return;
        }
        Registry known = replica.loaded();
        if (known == null || !known.epoch().equals(world.redis.epoch())) {
            replica.onLoaded(world.redis.load());
            return;
        }
        for (long next = known.position() + 1; next <= upTo; next++) {
            replica.onLogEntry(next, world.redis.entry(next));
        }
    }

    private Pools poolsOf(World.Memory memory) {
        MemoryBudget budget = new MemoryBudget(4L * World.POOL_BYTES, pools::add);
        return new Pools(
                budget.pool("commits", World.POOL_BYTES),
                budget.pool("syncs", memory.syncsBytes()),
                budget.pool("watches", World.POOL_BYTES),
                budget.pool("vacancies", World.POOL_BYTES));
    }

    private static Verdict noAnswer() {
        return new Failed(Refusal.unavailable("Redis is away."));
    }

    private boolean reachesRedis() {
        return !cutOff && !world.redis.away;
    }
}
