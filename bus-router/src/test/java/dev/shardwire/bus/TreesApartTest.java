package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One tree's simulation holds up no other's. Commits take no time here, so delays are counted in log entries. */
class TreesApartTest {
    private static final CommitResult FULL = new CommitResult.Full(Refusal.unavailable("Redis is full."));

    private final Scenario scenario = new Scenario().create("/busy", 1000).create("/calm", 1000);

    @Test
    void aTreesBacklogOfStepsDelaysNoOtherTreesStep() {
        Reader reader = new Reader(scenario).subscribe("calm", "/calm", ">");
        scenario.publish("/calm", null, "t", 9000);
        long start = fallBehind();
        scenario.advance(Duration.ZERO);

        assertThat(entryOf(reader.heard().get(0).cursor()) - start).isLessThanOrEqualTo(2);
        assertThat(lastEntry() - start).isGreaterThan(8);
    }

    @Test
    void aTreesBacklogOfStepsAndOfPublishesDelaysOnlyItsOwnNewMessages() {
        long start = fallBehind();
        List<CompletableFuture<String>> own =
                Stream.generate(() -> submit("/busy", 300_000)).limit(5).toList();
        CompletableFuture<String> other = submit("/calm", 1);
        scenario.advance(Duration.ZERO);

        assertThat(entryOf(other.getNow("")) - start).isLessThanOrEqualTo(3);
        assertThat(own.stream().map(id -> entryOf(id.getNow("")) - start).toList())
                .isSorted()
                .allMatch(entries -> entries > 8);
    }

    @Test
    void aMessageThatWaitsForItsTreeIsRefusedWhenRedisFillsUp() {
        fallBehind();
        CompletableFuture<String> waiting = submit("/busy", 1);
        submit("/calm", 1).thenRun(() -> scenario.turnDown(FULL, FULL, FULL));
        scenario.advance(Duration.ZERO);

        assertThatThrownBy(() -> waiting.getNow("")).hasMessageContaining("full");
    }

    @Test
    void manyTreesWithABacklogTakeTurnsWithOneThatHasNone() {
        Reader reader = new Reader(scenario).subscribe("calm", "/calm", ">");
        scenario.publish("/calm", null, "t", 9000);
        for (String tree : List.of("/one", "/two", "/three")) {
            scenario.create(tree, 1000);
            IntStream.range(0, 50).forEach(n -> scenario.create(tree + "/" + n, 1 + n));
            IntStream.range(0, 12).forEach(n -> submit(tree, 250_000));
        }
        scenario.advance(Duration.ZERO);
        long start = lastEntry();
        scenario.standStill(Duration.ofSeconds(10));
        scenario.advance(Duration.ZERO);

        assertThat(entryOf(reader.heard().get(0).cursor()) - start).isLessThanOrEqualTo(4);
        assertThat(lastEntry() - start).isGreaterThan(8);
    }

    @Test
    void stepsFollowTheirBusIntoAnotherTree() {
        scenario.create("/busy/wing", 1000).create("/busy/wing/tip", 1000);
        Reader reader = new Reader(scenario).subscribe("tip", "/busy/wing/tip", "t");
        scenario.publish("/busy/wing", "/busy/wing", "t", 1000);
        scenario.detach("/busy/wing");
        scenario.attach("/wing", "/calm");
        scenario.standStill(Duration.ofMillis(1500));
        scenario.publish("/wing/tip", "/wing/tip", "t", 100);
        scenario.advance(Duration.ofSeconds(5));

        assertThat(reader.heard()).extracting(Reader.Heard::atMillis).containsExactly(2000L, 2100L);
    }

    @Test
    void timingsAreTheSameWhetherStepsAreTakenOnTimeOrLateAndInTurns() {
        for (long seed = 0; seed < 50; seed++) {
            assertThat(stepsOf(seed, Scenario::standStill))
                    .as("seed %d", seed)
                    .isEqualTo(stepsOf(seed, Scenario::advance));
        }
    }

    @Test
    void aTreeTakesHalfOfTheRoomForMessagesInTransitAndGetsItBack() {
        List<CompletableFuture<String>> ids =
                Stream.generate(() -> submit("/busy", 1_000_000)).limit(12).toList();
        CompletableFuture<String> other = submit("/calm", 1_000_000);
        scenario.advance(Duration.ZERO);

        assertThat(ids).filteredOn(id -> !id.isCompletedExceptionally()).hasSize(8);
        assertThatThrownBy(ids.get(8)::join).hasMessageContaining("max-in-transit-size");
        assertThat(other).isCompleted();

        scenario.advance(Duration.ofSeconds(1));
        CompletableFuture<String> largerThanAShare = submit("/busy", 10_000_000);
        scenario.advance(Duration.ZERO);
        assertThat(largerThanAShare).isCompleted();
    }

    private static List<Step> stepsOf(long seed, BiConsumer<Scenario, Duration> passTime) {
        RandomForest random = RandomForest.seeded(seed, 100, 1000, LinkSettings.UNLIMITED);
        Scenario world = random.scenario();
        List<SimulatedMessage> messages = new ArrayList<>();
        for (int n = 0; n < 40; n++) {
            String bus = random.path();
            world.submit(new PendingWrites(null), List.of(simulated(bus, 100, 1)))
                    .thenAccept(id ->
                            messages.add(world.dispatcher().state().traffic().message(id)));
            world.advance(Duration.ZERO);
            passTime.accept(world, Duration.ofMillis(random.random().nextInt(700)));
        }
        passTime.accept(world, Duration.ofMinutes(9));
        world.advance(Duration.ZERO);
        assertThat(messages).hasSize(40);
        return messages.stream()
                .flatMap(message -> IntStream.range(
                                0, message.publish().route().stops().size())
                        .mapToObj(message::at))
                .toList();
    }

    /** Leaves /busy with 37,500 arrivals overdue, and returns the last entry before them. */
    private long fallBehind() {
        IntStream.range(0, 1500).forEach(n -> scenario.create("/busy/" + n, 1000 + n));
        IntStream.range(0, 25).forEach(n -> scenario.publish("/busy", null, "t", 100));
        scenario.standStill(Duration.ofSeconds(10));
        return lastEntry();
    }

    private static Publish simulated(String bus, double size, int chars) {
        return new Publish(
                new Publish.Address(Scenario.ref(bus), null, "t"),
                RawJson.of("x".repeat(chars)).bytes(),
                size,
                null,
                "",
                0);
    }

    private CompletableFuture<String> submit(String bus, int chars) {
        return scenario.submit(new PendingWrites(null), List.of(simulated(bus, 1, chars)));
    }

    private long lastEntry() {
        return scenario.dispatcher().state().lastEntry();
    }

    private static long entryOf(String idOrCursor) {
        return Cursor.parse("id", idOrCursor).entry();
    }
}
