package dev.shardwire.naming.liveness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.commit.Identity;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.naming.replica.Pools;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.naming.sync.Catchup;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.wire.memory.MemoryBudget;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrimmingTest {
    private static final int MAX_TOMBSTONES = 5_000;
    private static final Capacity.Limit LIMIT = new Capacity.Limit(1_000, 1 << 20, MAX_TOMBSTONES);

    private final Queue<Runnable> thread = new ArrayDeque<>();
    private final Registry registry = new Registry("e1", 0, 0);
    private final Replica replica = new Replica(
            new Identity("replica", () -> ""),
            new Replica.Rules(new Timing(10_000, 5_000, 3_600_000), new Capacity(LIMIT, LIMIT), SyncFrames.PART_BYTES),
            Pools.of(new MemoryBudget(1 << 30, pool -> {})),
            new Clocks(() -> 0, () -> Instant.EPOCH),
            this::commit,
            thread::add,
            new Replica.Observer() {});
    private int mostTombstones;

    @BeforeEach
    void load() {
        replica.onLoaded(registry);
        runWithTicks();
    }

    @ParameterizedTest
    @ValueSource(strings = {"zone", "p2p-peer"})
    void trimmingKeepsPaceWithALongQueueOfRemovals(String service) {
        comeAndGo(service, 10 * MAX_TOMBSTONES);

        assertThat(mostTombstones).isLessThan(3 * MAX_TOMBSTONES);
        assertThat(registry.tombstones(Room.of(service))).hasSize(MAX_TOMBSTONES);
    }

    @Test
    void playersWhoLeaveCostAWatcherOfServersNoHistory() {
        Cursor before = registry.cursor();
        comeAndGo("zone", 1);
        comeAndGo("p2p-peer", MAX_TOMBSTONES + 1);

        Catchup servers = Catchup.since(before, registry, Watch.DEFAULT);
        assertThat(servers.mode()).isEqualTo(Sync.Mode.DELTA);
        assertThat(servers.tombstones()).extracting(Tombstone::service).containsExactly("zone");
        assertThat(Catchup.since(before, registry, new Watch(Set.of("zone", "p2p-peer")))
                        .mode())
                .isEqualTo(Sync.Mode.SNAPSHOT);
    }

    private void comeAndGo(String service, int count) {
        for (int i = 0; i < count; i++) {
            Details details = TestDetails.of(Registration.of(service, "z" + i, "a:1"), 0);
            replica.request(
                    "caller-" + i,
                    0,
                    Command.of(
                            draft -> {
                                Ownership.claim(draft, details, null);
                                Ownership.delete(draft, details.id());
                            },
                            () -> {},
                            Assertions::fail));
        }
        runWithTicks();
    }

    private void runWithTicks() {
        while (!thread.isEmpty()) {
            thread.remove().run();
            replica.onTick();
        }
    }

    private void commit(Draft draft, Consumer<CommitLog.Verdict> onVerdict) {
        thread.add(() -> {
            long revisionBefore = registry.revision();
            replica.onLogEntry(registry.position() + 1, draft.ops());
            Room.ALL.forEach(room -> mostTombstones =
                    Math.max(mostTombstones, registry.tombstones(room).size()));
            onVerdict.accept(new CommitLog.Committed(registry.position(), revisionBefore));
        });
    }
}
