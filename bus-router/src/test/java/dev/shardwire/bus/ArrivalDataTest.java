package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.delivery.History;
import dev.shardwire.bus.log.ArrivalData;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The arrivals of a simulated message share its data, in the log and in memory. */
class ArrivalDataTest {
    private static final int BUSES = 200;

    private final Scenario scenario = new Scenario().create("/A", LinkSettings.UNLIMITED);
    private final Map<String, byte[]> published = new HashMap<>();

    ArrivalDataTest() {
        IntStream.rangeClosed(1, BUSES).forEach(n -> scenario.create("/A/" + n, 1.0 / n));
    }

    @Test
    void arrivalsOverMinutesAddNoDataToTheLog() {
        long before = logBytes();
        publish(270_000);
        scenario.advance(Duration.ofMinutes(4));

        assertThat(scenario.log()).hasSizeGreaterThan(2 * BUSES);
        assertThat(logBytes() - before).isBetween(270_000L, 270_000L + 250 * BUSES);
    }

    @Test
    void everyArrivalIsReplayedWithOneCopyOfItsDataInTransitAndAfterLanding() {
        publish(270_000);
        publish(1);
        scenario.advance(Duration.ofSeconds(100));
        assertThat(busesReachedIn(replay())).isEqualTo(2 + 100 + 50);
        assertThat(scenario.fetches()).isEmpty();

        scenario.advance(Duration.ofMinutes(10));
        List<Batch> entries = replay();
        assertThat(busesReachedIn(entries)).isEqualTo(2 * (BUSES + 1));
        assertThat(arrivals(entries).stream().map(LoggedMessage::data).distinct())
                .hasSize(2);
    }

    @Test
    void manyLargeMessagesAmongEachOtherAreFetchedOnceAndAFewAtATime() {
        IntStream.range(0, 14).forEach(n -> publish(500_000));
        scenario.standStill(Duration.ofHours(1));
        scenario.advance(Duration.ZERO);
        List<Batch> entries = replay();

        assertThat(arrivals(entries)).hasSizeGreaterThan(BUSES);
        assertThat(entries).allMatch(entry -> entry.arrivalBytes() < 3 << 20);
        assertThat(scenario.fetches()).hasSizeGreaterThan(1).allMatch(bytes -> bytes < 7_000_000);
        assertThat(scenario.fetches().stream().mapToLong(bytes -> bytes).sum()).isEqualTo(14 * 500_002);
    }

    @Test
    void arrivalsThatShareTheirDataCountItOnce() {
        publish(500_000);
        publish(500_000);
        scenario.standStill(Duration.ofHours(1));
        int entriesBefore = scenario.log().size();
        scenario.advance(Duration.ZERO);

        assertThat(arrivals(replay())).hasSizeGreaterThan(20);
        assertThat(scenario.log()).hasSize(entriesBefore + 1);
    }

    @Test
    void fetchedDataIsBoundedAndGoesWhenNobodyReads() {
        for (int n = 0; n < 20; n++) {
            publish(1_000_000);
            scenario.advance(Duration.ofMinutes(4));
        }
        assertThat(busesReachedIn(replay())).isEqualTo(20 * (BUSES + 1));
        assertThat(scenario.replayedData().usedBytes())
                .isBetween(1L, scenario.replayedData().sizeBytes());

        scenario.arrivalData().tidy();
        scenario.arrivalData().tidy();
        assertThat(scenario.replayedData().usedBytes()).isZero();
    }

    @Test
    void arrivalsThatAreTrimmedBeforeTheirDataIsFetchedCountAsGone() {
        publish(10);
        scenario.advance(Duration.ofMinutes(4));
        int landedIn = scenario.log().size();
        scenario.publish("/A", null, "later", 0);
        scenario.beforeFetch(() -> scenario.trimAllBut(1));

        CompletableFuture<History.Chunk> read = scenario.read(landedIn - 1);
        scenario.advance(Duration.ZERO);
        assertThat(read.getNow(null).firstEntry()).isEqualTo(landedIn + 1);
        assertThat(read.getNow(null).batches()).hasSize(1);
    }

    private void publish(int chars) {
        byte[] data = RawJson.of(Character.toString('a' + published.size()).repeat(chars))
                .bytes();
        Publish publish = new Publish(new Publish.Address(Scenario.ref("/A"), null, "t"), data, 1, null, "", 0);
        CompletableFuture<String> id = scenario.submit(new PendingWrites(null), List.of(publish));
        scenario.advance(Duration.ZERO);
        assertThat(id).isCompleted();
        published.put(id.join(), data);
    }

    private long logBytes() {
        return scenario.log().stream().mapToLong(entry -> entry.length).sum();
    }

    /** Decodes the whole log, and checks each arrival's data. */
    private List<Batch> replay() {
        List<byte[]> log = scenario.log();
        List<Batch> entries = new ArrayList<>();
        while (entries.size() < log.size()) {
            ArrivalData.Decoded chunk = scenario.arrivalData()
                    .decode(log.subList(entries.size(), log.size()))
                    .join();
            assertThat(chunk.trimmed()).isZero();
            assertThat(arrivals(chunk.batches()).stream()
                            .map(LoggedMessage::data)
                            .distinct()
                            .mapToLong(data -> data.length)
                            .sum())
                    .isLessThan(7 << 20);
            entries.addAll(chunk.batches());
        }
        assertThat(arrivals(entries))
                .allMatch(arrival -> Arrays.equals(arrival.data(), published.get(arrival.publishedAs())));
        return entries;
    }

    private static List<LoggedMessage> arrivals(List<Batch> entries) {
        return entries.stream()
                .flatMap(entry -> entry.messages().stream())
                .filter(message -> message.publishedAs() != null)
                .toList();
    }

    private static int busesReachedIn(List<Batch> entries) {
        return arrivals(entries).stream()
                .mapToInt(arrival ->
                        ((Audience.Buses) arrival.envelope().audience()).paths().size())
                .sum();
    }
}
