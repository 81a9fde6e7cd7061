package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.Dropped;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.simulation.ClockEdit;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.WorldState;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorldClockTest {
    private final Scenario scenario = new Scenario()
            .put("w", Map.of(new BusPath("/A"), LinkSettings.of(1000)))
            .put("other", Map.of(new BusPath("/O"), LinkSettings.of(1000)));

    private Traffic traffic() {
        return scenario.dispatcher().state().traffic();
    }

    private double nowMs() {
        return (traffic().nowMicros("w", scenario.nowMicros())
                        - scenario.forest().world("w").clock().originMicros())
                / 1000.0;
    }

    @Test
    void aPausedWorldHoldsOnlyItsOwnSimulatedData() {
        Reader reader = new Reader(scenario).subscribe("A", "/A", ">");
        scenario.setSpeed("w", 0).publish("/A", null, "held", 100);
        scenario.publish("/A", null, "real", 0);
        scenario.publish("/O", null, "other", 100);
        scenario.advance(Duration.ofMinutes(1));
        assertThat(reader.heard()).extracting(Reader.Heard::topic).containsExactly("real");

        scenario.advanceTo("w", 99.999);
        assertThat(Timeline.of(scenario)).containsExactly("other /O 100");
        scenario.advanceTo("w", 100);
        assertThat(Timeline.of(scenario)).containsExactly("other /O 100", "held /A 100");
    }

    @Test
    void aClockStartsAtZeroIfItIsPausedBeforeAnyMessageAndNeverGoesBackLater() {
        scenario.advance(Duration.ofSeconds(7));
        scenario.setSpeed("w", 0);
        assertThat(nowMs()).isZero();

        scenario.setSpeed("w", 10).advance(Duration.ofNanos(1_010_000));
        scenario.setSpeed("w", 0).advanceTo("w", 3);
        assertThat(nowMs()).isEqualTo(11);
    }

    @Test
    void aClockThatHasCarriedMessagesStopsWhereItIs() {
        scenario.publish("/A", null, "t", 1);
        scenario.advance(Duration.ofSeconds(7));

        scenario.setSpeed("w", 0);

        assertThat(nowMs()).isEqualTo(7000);
    }

    @Test
    void aNewSpeedAppliesToWhatIsInTransit() {
        Reader reader = new Reader(scenario).subscribe("A", "/A", ">");
        scenario.publish("/A", null, "t", 11_000);
        scenario.advance(Duration.ofSeconds(1));

        scenario.setSpeed("w", 1000).advance(Duration.ofSeconds(1));

        assertThat(reader.heard()).extracting(Reader.Heard::atMillis).containsExactly(1010L);
        assertThat(Timeline.of(scenario)).containsExactly("t /A 11000");
    }

    @Test
    void toNextStopsAtEachArrivalAndThenStays() {
        scenario.setSpeed("w", 0).publish("/A", null, "first", 0.25);
        scenario.publish("/A", null, "second", 40);
        List<Double> stops = new ArrayList<>();

        for (int i = 0; i < 3; i++) {
            scenario.editWorld("w", ClockEdit::advanceToNext);
            stops.add(nowMs());
        }

        assertThat(stops).containsExactly(0.25, 40.25, 40.25);
    }

    @Test
    void onlyAPausedClockIsAdvancedAndNotPastItsEnd() {
        assertThatThrownBy(() -> scenario.advanceTo("w", 1)).hasMessageStartingWith("not-paused");
        scenario.setSpeed("w", 0).advanceTo("w", 1);
        assertThatThrownBy(() -> scenario.editWorld("w", (rules, old) -> rules.advanceBy(old, Long.MAX_VALUE)))
                .hasMessageContaining("30,000 years");
    }

    @Test
    void aBacklogAndItsLimitGoByTheClock() {
        scenario.setSpeed("w", 0).publish("/A", null, "t", 600_001);
        scenario.advance(Duration.ofMinutes(5));
        assertThatThrownBy(() -> scenario.publish("/A", null, "t", 1)).hasMessageStartingWith("bus-congested");

        scenario.advanceTo("w", 1);
        scenario.publish("/A", null, "t", 1);

        assertThat(traffic().backlogMicros(scenario.bus("/A").state(), scenario.nowMicros()))
                .isEqualTo(600_001_000);
        assertThat(traffic().longestBacklogMicros(scenario.nowMicros())).isEqualTo(600_001_000);
    }

    @Test
    void aDeletedWorldDropsWhatItHeldAndLeavesNothingForANewOneOfItsName() {
        scenario.setSpeed("w", 0).publish("/A", null, "t", 100);

        scenario.remove("/A");
        scenario.createIn("w", "/A");

        assertThat(scenario.drops()).extracting(Dropped::reason).containsExactly("bus-gone");
        assertThat(scenario.forest().world("w")).isEqualTo(WorldState.initial("w"));
        assertThat(traffic().started("w")).isZero();
    }

    @Test
    void aWorldThatIsMadeAgainAtOnceStartsAfresh() {
        scenario.setSpeed("w", 0).publish("/A", null, "t", 100);
        var socket = new PendingWrites(null);

        // Its steps wait a moment after a failure, so the new world gets its turn first.
        scenario.turnDown(new CommitResult.Full(Refusal.unavailable("Full.")));
        scenario.committer().create(socket, new BusPath("/X"), null, LinkSettings.PERFECT);
        scenario.remove("/A");
        CompletableFuture<?> madeAgain = scenario.committer()
                .create(socket, new BusPath("/A"), "w", LinkSettings.PERFECT)
                .thenCompose(found -> scenario.submitToWorld("w", (rules, old) -> rules.withSpeed(old, 0)));
        scenario.advance(Duration.ofSeconds(1));

        assertThat(madeAgain).isCompleted();
        assertThat(nowMs()).isZero();
        assertThat(traffic().size()).isZero();
    }

    @Test
    void aSpeedOfMinusZeroPauses() {
        scenario.setSpeed("w", -0.0).publish("/A", null, "t", 100);

        assertThat(traffic().nextDueRealMicros()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aBusCanBeDeletedWhileAFullRedisRefusesTheDueSteps() {
        scenario.createIn("w", "/B").setSpeed("w", 0).publish("/A", null, "t", 100);
        scenario.submitToWorld("w", ClockEdit::advanceToNext)
                .thenRun(() -> scenario.turnDown(new CommitResult.Full(Refusal.unavailable("Full."))));
        scenario.advance(Duration.ZERO);
        assertThat(traffic().size()).isOne();

        scenario.remove("/B");

        assertThat(scenario.paths()).doesNotContain("/B");
    }

    @Test
    void aWorldWhoseEveryTurnFillsAnEntryLeavesTheNextToAnother() {
        scenario.setSpeed("w", 0);
        byte[] large = RawJson.of("x".repeat(64_000)).bytes();
        for (int i = 0; i < 100; i++) {
            scenario.submit(
                    new PendingWrites(null),
                    List.of(new Publish(new Publish.Address(Scenario.ref("/A"), null, "busy"), large, 1, null, "", 0)));
        }
        scenario.advance(Duration.ZERO);
        scenario.publish("/O", null, "calm", 1);
        scenario.submitToWorld("w", (rules, old) -> rules.advanceBy(old, 1_000_000))
                .thenRun(() -> scenario.standStill(Duration.ofSeconds(1)));
        scenario.advance(Duration.ofSeconds(1));

        assertThat(Timeline.of(scenario).indexOf("calm /O 1")).isBetween(0, 40);
    }

    @Test
    void whoWaitsForStepsIsToldWhenRedisFails() {
        scenario.setSpeed("w", 0).publish("/A", null, "t", 100);
        CompletableFuture<Cursor> taken = scenario.committer().stepsTaken(new PendingWrites(null), "w", 100_000);
        assertThat(taken).isNotDone();

        scenario.loseNextCommit();
        assertThatThrownBy(() -> scenario.advanceTo("w", 100)).hasMessageContaining("Redis is away");

        assertThat(taken).isCompletedExceptionally();
        assertThat(scenario.writes().usedBytes()).isZero();
    }

    @Test
    void aWorldWithThousandsOfTreesDueDelaysAnothersStepByNoEntry() {
        Map<BusPath, LinkSettings> trees = IntStream.range(0, 300)
                .boxed()
                .collect(Collectors.toMap(n -> new BusPath("/T" + n), n -> LinkSettings.of(1000)));
        scenario.put("w", trees).setSpeed("w", 0);
        trees.keySet()
                .forEach(root -> scenario.submit(
                        new PendingWrites(null),
                        Collections.nCopies(
                                64,
                                new Publish(
                                        new Publish.Address(Scenario.ref(root.text()), null, "busy"),
                                        RawJson.NULL.bytes(),
                                        1,
                                        null,
                                        "",
                                        0))));
        scenario.publish("/O", null, "calm", 1);
        scenario.standStill(Duration.ofSeconds(1));
        scenario.submitToWorld("w", (rules, old) -> rules.advanceBy(old, 1_000_000));
        scenario.advance(Duration.ZERO);

        assertThat(Timeline.of(scenario)).hasSize(300 * 64 + 1);
        assertThat(Timeline.of(scenario).indexOf("calm /O 1")).isBetween(0, 64);
    }

    @Test
    void sizeFromDataLeavesRealWhatSaysSoAndWhatAGroupCountsOn() {
        scenario.setSpeed("w", 0).editWorld("w", (rules, old) -> old.withSizeFromData(true));
        Reader reader = new Reader(scenario).subscribe("A", "/A", ">").subscribe("O", "/O", ">");

        scenario.publish("/A", "unsized", RawJson.parse("[1,2,3]"));
        scenario.publish("/A", "p2p.group", RawJson.NULL);
        scenario.publish("/O", "elsewhere", RawJson.NULL);
        scenario.submit(
                new PendingWrites(null),
                List.of(new Publish(
                                new Publish.Address(Scenario.ref("/A"), null, "zero"),
                                RawJson.NULL.bytes(),
                                0,
                                null,
                                "",
                                0)
                        .real()));
        scenario.publish("/A", null, "sized", 10);
        assertThat(reader.heard()).extracting(Reader.Heard::topic).containsExactly("p2p.group", "elsewhere", "zero");

        scenario.advanceTo("w", 1000);
        assertThat(Timeline.of(scenario)).containsExactly("unsized /A 7", "sized /A 17");
    }
}
