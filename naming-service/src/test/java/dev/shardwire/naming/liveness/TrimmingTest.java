package dev.shardwire.naming.liveness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.commit.Identity;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.naming.replica.Pools;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.wire.memory.MemoryBudget;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class TrimmingTest {
    private static final int MAX_TOMBSTONES = 5_000;

    private final Queue<Runnable> thread = new ArrayDeque<>();
    private final Registry registry = new Registry("e1", 0, 0, 0);
    private final Replica replica = new Replica(
            new Identity("replica", () -> ""),
            new Replica.Rules(
                    new Timing(10_000, 5_000, 3_600_000, MAX_TOMBSTONES),
                    new Capacity(1_000, 1 << 20),
                    SyncFrames.PART_BYTES),
            Pools.of(new MemoryBudget(1 << 30, pool -> {})),
            new Clocks(() -> 0, () -> Instant.EPOCH),
            this::commit,
            thread::add,
            new Replica.Observer() {});
    private int mostTombstones;

    @Test
    void trimmingKeepsPaceWithALongQueueOfRemovals() {
        replica.onLoaded(registry);
        runWithTicks();

        for (int i = 0; i < 10 * MAX_TOMBSTONES; i++) {
            Details details = TestDetails.of(Registration.of("zone", "z" + i, "a:1"), 0);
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

        assertThat(mostTombstones).isLessThan(3 * MAX_TOMBSTONES);
        assertThat(registry.tombstones()).hasSize(MAX_TOMBSTONES);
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
            mostTombstones = Math.max(mostTombstones, registry.tombstones().size());
            onVerdict.accept(new CommitLog.Committed(registry.position(), revisionBefore));
        });
    }
}
