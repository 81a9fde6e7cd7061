package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Readers on a router whose pool is far too small for what they are owed. */
class ReaderMemoryTest {
    private static final int POOL_BYTES = 200_000;

    private final Scenario scenario = new Scenario(POOL_BYTES, "/A");

    private static RawJson text(int bytes) {
        return RawJson.of("x".repeat(bytes));
    }

    private void burst(String topic, int count, int bytes, double size) {
        Publish.Address address = new Publish.Address(Scenario.ref("/A"), null, topic);
        scenario.submit(
                new PendingWrites(null),
                Collections.nCopies(count, new Publish(address, text(bytes).bytes(), size, null, "", 0)));
        scenario.advance(Duration.ZERO);
    }

    private List<Reader> stalled(int count, String subject, String topic) {
        return Stream.generate(() -> new Reader(scenario, subject).stall().subscribe("s", "/A", topic))
                .limit(count)
                .toList();
    }

    @Test
    void aMessageReachesTenThousandReadersBeforeAnyHasWrittenIt() {
        List<Reader> crowd = stalled(10_000, null, "t");
        List<String> small = List.of(scenario.publish("/A", "t", text(1000)), scenario.publish("/A", "t", text(1000)));
        assertThat(crowd).allMatch(reader -> reader.what().equals(small));

        scenario.publish("/A", "t", text(17_000));
        assertThat(crowd).allMatch(reader -> reader.heard().size() == 3);
        assertThat(scenario.unwritten().usedBytes()).isEqualTo(17_002);
    }

    @Test
    void stalledReadersStopAtThePoolsSizeAndKeepNoSmallMessageFromOthers() {
        List<Reader> stalled = stalled(100, null, "t");
        Reader healthy = new Reader(scenario).subscribe("s", "/A", "t");
        burst("t", 500, 100, 0);

        assertThat(scenario.unwritten().usedBytes()).isBetween(POOL_BYTES * 3L / 4, POOL_BYTES + 65_536L);
        assertThat(stalled).allMatch(reader -> reader.heard().size() < 500);
        assertThat(healthy.heard()).hasSize(500);
    }

    @Test
    void theStalledSocketsOfOneSubjectKeepNoLargeMessageFromOthers() {
        stalled(100, "greedy", "bulk");
        Reader other = new Reader(scenario, "other").subscribe("s", "/A", "t");
        burst("bulk", 500, 100, 0);
        burst("bulk", 10, 20_000, 0);

        String large = scenario.publish("/A", "t", text(100_000));
        assertThat(other.what()).containsExactly(large);
    }

    @Test
    void theArrivalsOfASimulatedMessageArriveWholeAtEverySize() {
        Reader reader = new Reader(scenario).subscribe("s", "/A", "t");
        IntStream.of(10, 1000, 20_000).forEach(bytes -> burst("t", 1, bytes, 1));
        scenario.advance(Duration.ofSeconds(1));

        assertThat(reader.heard()).extracting(Reader.Heard::topic).containsExactly("t", "t", "t");
    }

    @Test
    void whoeverStallsAndWhenEveryReaderGetsAllInOrderAndEveryLeaseComesBack() {
        long waits = 0;
        for (long seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            Scenario router = new Scenario(POOL_BYTES / 2, "/A");
            Pool pool = router.unwritten();
            List<Reader> readers = new ArrayList<>();
            IntStream.range(0, 8)
                    .forEach(n -> readers.add(new Reader(router, n < 4 ? "shared" : null).subscribe("s", "/A", "t")));
            List<String> ids = new ArrayList<>();
            for (int step = 0; step < 40; step++) {
                ids.add(router.publish("/A", "t", text(random.nextInt(40_000))));
                Reader reader = readers.get(random.nextInt(readers.size()));
                switch (step % 15 == 14 ? -1 : random.nextInt(3)) {
                    case -1 -> {
                        readers.remove(reader);
                        reader.close();
                    }
                    case 0 -> reader.drain();
                    default -> reader.stall();
                }
                waits += pool.waitingLeases();
                assertThat(pool.usedBytes()).as("seed %d", seed).isLessThan(pool.sizeBytes() + 65_536);
            }
            readers.forEach(Reader::drain);

            assertThat(readers)
                    .as("seed %d", seed)
                    .allMatch(reader -> reader.what().equals(ids));
            assertThat(pool.usedBytes()).as("seed %d", seed).isZero();
        }
        assertThat(waits).isPositive();
    }
}
