package dev.shardwire.naming.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.client.RegistryView;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchersTest {
    private final MemoryBudget budget = new MemoryBudget(1 << 30, pool -> {});

    /** Its common part holds three snapshots of 10,000 entries. */
    private final Pool syncs = budget.pool("syncs", 160_000);

    private final Queue<Runnable> thread = new ArrayDeque<>();
    private final Registry registry = new Registry("e1", 0, 0);
    private final Watchers watchers = new Watchers(
            new Watchers.Settings(10_000, SyncFrames.PART_BYTES, syncs, budget.pool("watches", 1 << 20)),
            thread::add,
            () -> false,
            new Watchers.Observer() {
                @Override
                public void timeDelivery(Runnable delivery) {
                    timedDeliveries++;
                    delivery.run();
                }
            });
    private int timedDeliveries;

    @BeforeEach
    void load() {
        watchers.onLoaded(registry);
    }

    @Test
    void aChangeIsEncodedOnceForAllWhoWatchTheSameAndSentToNoOthers() {
        Reader one = watch("zone");
        Reader two = watch("zone");
        Reader other = watch("chat");

        put("zone", "z1");

        assertThat(one.frames.get(1)).isSameAs(two.frames.get(1));
        assertThat(other.frames).hasSize(1);
    }

    @Test
    void deliveriesAreTimedByTheBatchAndOnlyWhileSomebodyWatches() {
        put("zone", "unwatched");
        watch("zone");
        watch("zone");
        for (int i = 0; i < 10; i++) {
            registry.apply(
                    new Op.Put(TestDetails.of(Registration.of("zone", "z" + i, "a:1"), 0), null, null, false, false));
        }
        watchers.publish();

        assertThat(timedDeliveries).isOne();
    }

    @Test
    void aLargeSnapshotIsPacedByItsReaderAndFollowedByWhatChangedMeanwhile() {
        putMany(0, 2_000);
        Reader reader = watch("zone");
        assertThat(reader.frames).hasSize(1);

        put("zone", "late");
        reader.readAll();

        assertThat(reader.frames).hasSizeGreaterThan(3).allMatch(frame -> frame.length < 64 << 10);
        assertThat(reader.view().instances("zone")).hasSize(2_001);
        assertThat(reader.view().cursor()).contains(registry.cursor());
    }

    @Test
    void nothingPilesUpForAReaderThatHasStopped() {
        Reader reader = watch("zone");
        reader.unsentBytes = 2 << 20;
        IntStream.range(0, 500).forEach(i -> put("zone", "z" + i % 2));
        assertThat(reader.frames).hasSize(1);

        reader.readAll();

        assertThat(reader.frames).hasSize(2);
        assertThat(reader.view().instances("zone")).extracting(Entry::revision).containsExactly(499L, 500L);
    }

    @Test
    void largeSnapshotsTakeTurnsWhileSmallOnesGoAtOnce() {
        putMany(0, 10_000);
        List<Reader> reading = List.of(watch("zone"), watch("zone"), watch("zone"));
        Reader next = watch("zone");
        Reader last = watch("zone");
        assertThat(reading).allMatch(reader -> reader.frames.size() == 1);
        assertThat(next.frames).isEmpty();
        assertThat(watch("chat").frames).hasSize(1);

        reading.get(0).readAll();
        runThread();
        assertThat(next.frames).hasSize(1);
        assertThat(last.frames).isEmpty();

        next.watcher.close();
        runThread();
        last.readAll();
        assertThat(last.view().instances("zone")).hasSize(10_000);

        reading.forEach(Reader::readAll);
        assertThat(syncs.usedBytes()).isZero();
    }

    @Test
    void aCallerWhoseReadersHaveStoppedHoldsUpNoOther() {
        putMany(0, 10_000);
        List<Reader> stopped =
                Stream.generate(() -> watch("zone", "greedy")).limit(100).toList();

        Reader other = watch("zone", "modest");
        other.readAll();

        assertThat(other.view().instances("zone")).hasSize(10_000);
        assertThat(watch("chat", "greedy").frames).hasSize(1);
        stopped.forEach(reader -> reader.watcher.close());
        runThread();
        assertThat(syncs.usedBytes()).isZero();
        assertThat(syncs.waitingLeases()).isZero();
    }

    @Test
    void snapshotsThatGrewWhileTheyWaitedDoNotAllStartAtOnce() {
        putMany(0, 5_000);
        List<Reader> reading = Stream.generate(() -> watch("zone")).limit(6).toList();
        List<Reader> waiting = Stream.generate(() -> watch("zone")).limit(6).toList();
        putMany(5_000, 30_000);

        reading.forEach(reader -> reader.watcher.close());
        runThread();
        assertThat(waiting).filteredOn(reader -> !reader.frames.isEmpty()).hasSizeBetween(1, 2);

        for (int round = 0; round < waiting.size(); round++) {
            waiting.forEach(Reader::readAll);
            runThread();
        }
        assertThat(waiting).allMatch(reader -> reader.view().instances("zone").size() == 30_000);
    }

    private void put(String service, String id) {
        registry.apply(new Op.Put(TestDetails.of(Registration.of(service, id, "a:1"), 0), null, null, false, false));
        watchers.publish();
    }

    private void putMany(int from, int to) {
        IntStream.range(from, to).forEach(i -> put("zone", "z" + i));
    }

    private void runThread() {
        while (!thread.isEmpty()) {
            thread.remove().run();
        }
    }

    private Reader watch(String service) {
        return watch(service, new Object());
    }

    private Reader watch(String service, Object caller) {
        Reader reader = new Reader();
        reader.watcher = watchers.watcher(reader, caller);
        reader.watcher.start(new Watch(Set.of(service)), null);
        return reader;
    }

    private static final class Reader implements Outlet {
        final List<byte[]> frames = new ArrayList<>();
        final Queue<Runnable> waiting = new ArrayDeque<>();
        Watcher watcher;
        long unsentBytes;

        @Override
        public void send(byte[] frame) {
            frames.add(frame);
        }

        @Override
        public long unsentBytes() {
            return unsentBytes;
        }

        @Override
        public void whenWritten(Runnable callback) {
            waiting.add(callback);
        }

        void readAll() {
            unsentBytes = 0;
            while (!waiting.isEmpty()) {
                waiting.remove().run();
            }
        }

        RegistryView view() {
            RegistryView view = new RegistryView();
            frames.forEach(frame -> view.onSync(Json.MAPPER.readValue(frame, Sync.class)));
            return view;
        }
    }
}
