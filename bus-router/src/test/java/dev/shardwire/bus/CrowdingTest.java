package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What one crowd of publishes or subscriptions may cost the others. */
class CrowdingTest {
    private static final String LONG_PATH = ("/" + "n".repeat(127)).repeat(60);

    private final Scenario scenario = new Scenario(300_000, "/A/B");

    private static Publish publish(String bus, double size, int dataBytes) {
        byte[] data = RawJson.of("x".repeat(dataBytes)).bytes();
        return new Publish(new Publish.Address(Scenario.ref(bus), null, "t"), data, size, null, "", 0);
    }

    private CompletableFuture<String> submit(PendingWrites socket, double size, int dataBytes) {
        return scenario.submit(socket, List.of(publish("/A", size, dataBytes)));
    }

    private static long position(CompletableFuture<String> id) {
        assertThat(id).isCompleted();
        return Cursor.parse("id", id.join()).position();
    }

    @Test
    void realDataPassesOtherSendersSimulatedData() {
        PendingWrites busy = new PendingWrites(null);
        List<CompletableFuture<String>> simulated =
                Stream.generate(() -> submit(busy, 1, 300_000)).limit(10).toList();
        CompletableFuture<String> alert = submit(new PendingWrites(null), 0, 1);
        scenario.advance(Duration.ZERO);

        assertThat(position(alert)).isLessThan(position(simulated.get(1)));
    }

    @Test
    void eachSendersPublishesKeepTheirOrder() {
        Random random = new Random(1);
        List<PendingWrites> sockets =
                Stream.generate(() -> new PendingWrites(null)).limit(3).toList();
        for (int round = 0; round < 30; round++) {
            List<CompletableFuture<String>> ofFirst = new ArrayList<>();
            for (int n = 0; n < 30; n++) {
                int socket = random.nextInt(sockets.size());
                var id = submit(sockets.get(socket), random.nextInt(4) == 0 ? 1 : 0, random.nextInt(90_000));
                if (socket == 0) {
                    ofFirst.add(id);
                }
            }
            scenario.advance(Duration.ZERO);
            assertThat(ofFirst.stream().map(CrowdingTest::position).toList()).isSorted();
        }
    }

    @Test
    void aFullRedisRefusesOneBatchAndNotThoseBehindIt() {
        scenario.turnDown(new CommitResult.Full(Refusal.unavailable("full")), new CommitResult.NotOurTurn());
        CompletableFuture<String> refused = submit(new PendingWrites(null), 0, 300_000);
        CompletableFuture<String> behind = submit(new PendingWrites(null), 0, 1);
        scenario.advance(Duration.ZERO);
        assertThat(refused).isCompletedExceptionally();
        assertThat(behind).isNotDone();

        scenario.advance(Duration.ofMillis(1));
        assertThat(behind).isCompleted();
    }

    @Test
    void shortIdsCannotBlowAnEntryUpWithLongPaths() {
        Publish byId = publish(
                scenario.create(LONG_PATH, LinkSettings.UNLIMITED)
                        .bus(LONG_PATH)
                        .id(),
                0,
                1);
        CompletableFuture<String> array = scenario.submit(new PendingWrites(null), Collections.nCopies(1000, byId));
        PendingWrites socket = new PendingWrites(null);
        List<CompletableFuture<String>> singles = Stream.generate(() -> scenario.submit(socket, List.of(byId)))
                .limit(1000)
                .toList();
        long before = scenario.dispatcher().state().lastEntry();
        scenario.advance(Duration.ZERO);

        assertThatThrownBy(() -> array.getNow("")).hasMessageContaining("too-large");
        assertThat(singles.stream().map(CrowdingTest::position).toList()).isSorted();
        assertThat(scenario.dispatcher().state().lastEntry() - before).isGreaterThan(20);
    }

    @Test
    void subscriptionsAreCappedByTheLengthOfTheirPathsAlsoWhenTheirBusMoves() {
        scenario.create(LONG_PATH, LinkSettings.UNLIMITED);
        Reader reader = new Reader(scenario);
        IntStream.range(0, 2500).forEach(n -> reader.subscribe("s" + n, "/A/B", "t"));
        scenario.attach("/A", LONG_PATH);

        assertThat(scenario.subscriptions()).isBetween(2000, 2100);
        assertThat(reader.what()).containsOnly("too-many").hasSize(2500 - scenario.subscriptions());
        assertThatThrownBy(() -> reader.subscribe("more", LONG_PATH + "/A/B", "t"))
                .hasMessageStartingWith("too-many");
        scenario.remove(LONG_PATH + "/A");
        assertThat(reader.subscribe("more", LONG_PATH, "t").what()).contains("bus-gone");
    }

    @Test
    void everyQuietSubscriptionGetsACursorWellBeforeTheLogHasTurnedOver() {
        Reader reader = new Reader(scenario);
        IntStream.range(0, 15_000).forEach(n -> reader.subscribe("s" + n, "/A/B", "quiet"));
        scenario.dispatcher().tidy(scenario.nowMicros());
        // Six tenths of the log.
        IntStream.range(0, 6).forEach(n -> submit(new PendingWrites(null), 0, 105_000));
        scenario.advance(Duration.ZERO);

        assertThat(reader.freshCursors()).hasSize(15_000);
    }
}
