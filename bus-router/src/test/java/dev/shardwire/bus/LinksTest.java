package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinksTest {
    private static final LinkSettings DOWN = new LinkSettings(1000, 0, 0, 0, true);

    private final Scenario scenario = new Scenario();

    private void pause(LinkSettings ship, LinkSettings antenna) {
        scenario.put(
                        "w",
                        Map.of(
                                new BusPath("/S"),
                                ship,
                                new BusPath("/S/A"),
                                antenna,
                                new BusPath("/S/A/E"),
                                LinkSettings.PERFECT))
                .setSpeed("w", 0);
    }

    @Test
    void latencyDelaysAMessageWithoutOccupyingTheBus() {
        pause(new LinkSettings(1000, 250_000, 0, 0, false), new LinkSettings(500, 1_500, 0, 0, false));
        scenario.publish("/S", null, "one", 100);
        scenario.publish("/S", null, "two", 100);

        scenario.advanceTo("w", 1000);

        // The ship carries them until 100 and 200. The antenna carries them from 350 to 550, and from there to 750.
        assertThat(Timeline.of(scenario))
                .containsExactly(
                        "one /S 350",
                        "two /S 450",
                        "one /S/A 551.5",
                        "one /S/A/E 551.5",
                        "two /S/A 751.5",
                        "two /S/A/E 751.5");
        assertThat(Route.of(scenario.bus("/S"), scenario.bus("/S")).arrivalMicros(100, scenario.forest()))
                .containsExactly(350_000, 551_500, 551_500);
        assertThat(Route.of(scenario.bus("/S"), scenario.bus("/S")).arrivalMicros(0, scenario.forest()))
                .containsOnly(0);
    }

    @Test
    void aLostMessageOccupiesItsBusAndEndsItsBranch() {
        pause(LinkSettings.PERFECT, new LinkSettings(1000, 5_000, 0, 1, false));
        scenario.publish("/S", null, "one", 100);
        scenario.relink("/S/A", LinkSettings.of(1000));
        scenario.advance(Duration.ZERO);
        scenario.publish("/S", null, "two", 100);

        scenario.advanceTo("w", 1000);

        assertThat(Timeline.of(scenario))
                .containsExactly("one /S 0", "two /S 0", "lost /S/A 105", "two /S/A 200", "two /S/A/E 200");
    }

    @Test
    void aBusThatIsDownDropsWhatItCarriesAndWhatReachesIt() {
        pause(LinkSettings.PERFECT, LinkSettings.of(1000));
        scenario.publish("/S/A", null, "carried", 100);
        scenario.relink("/S/A", DOWN);
        scenario.advanceTo("w", 10);
        scenario.publish("/S", null, "passing", 1);
        scenario.publish("/S/A", null, "own", 1);

        scenario.advanceTo("w", 1000);

        assertThat(Timeline.of(scenario))
                .containsExactly("passing /S 10", "bus-down /S/A 10", "bus-down /S/A 10", "bus-down /S/A 100");
        assertThat(scenario.dispatcher().state().traffic().size()).isZero();
    }

    @Test
    void lossAndJitterHaveTheStatedSpread() {
        pause(new LinkSettings(LinkSettings.UNLIMITED, 10_000, 20_000, 0.25, false), LinkSettings.PERFECT);
        var publish =
                new Publish(new Publish.Address(Scenario.ref("/S"), null, "t"), RawJson.NULL.bytes(), 1, null, "", 0);
        scenario.submit(new PendingWrites(null), Collections.nCopies(8000, publish));
        scenario.advance(Duration.ZERO);

        scenario.advanceTo("w", 30);

        DoubleSummaryStatistics arrived = Timeline.of(scenario).stream()
                .filter(line -> line.startsWith("t /S "))
                .mapToDouble(Timeline::millisOf)
                .summaryStatistics();
        assertThat(arrived.getCount() + scenario.drops().size()).isEqualTo(8000);
        assertThat(arrived.getCount()).isCloseTo(6000, within(150L));
        assertThat(arrived.getMin()).isBetween(10.0, 10.1);
        assertThat(arrived.getMax()).isBetween(29.9, 30.0);
        assertThat(arrived.getAverage()).isCloseTo(20, within(0.3));
    }

    /** The mean wait of an M/D/1 queue is {@code load * service / (2 * (1 - load))}. */
    @ParameterizedTest
    @ValueSource(doubles = {0.3, 0.5, 0.7})
    void aBusUnderPoissonArrivalsWaitsAsQueueingTheorySays(double load) {
        double serviceMs = 10;
        scenario.put("w", Map.of(new BusPath("/S"), LinkSettings.of(1000))).setSpeed("w", 0);
        var random = new Random(1);
        double[] publishedMs = new double[40_000];
        for (int i = 1; i < publishedMs.length; i++) {
            publishedMs[i] = publishedMs[i - 1] + random.nextExponential() * serviceMs / load;
        }
        for (double at : publishedMs) {
            scenario.advanceTo("w", at);
            scenario.publish("/S", null, "t", serviceMs);
        }
        scenario.advanceTo("w", 1e9);

        List<String> arrivals = Timeline.of(scenario);
        double meanWaitMs = IntStream.range(0, publishedMs.length)
                .mapToDouble(i -> Timeline.millisOf(arrivals.get(i)) - publishedMs[i] - serviceMs)
                .average()
                .orElseThrow();
        assertThat(meanWaitMs).isCloseTo(load * serviceMs / (2 * (1 - load)), withinPercentage(5));
    }

    @Test
    void aScenarioIsTakenWholeOrNotAtAll() {
        pause(LinkSettings.PERFECT, LinkSettings.PERFECT);
        scenario.createIn("other", "/O");

        assertThatThrownBy(() -> scenario.put(
                        "w", Map.of(new BusPath("/S"), DOWN, new BusPath("/N"), DOWN, new BusPath("/O/X"), DOWN)))
                .hasMessageStartingWith("different-worlds");

        assertThat(scenario.paths()).containsExactly("/S", "/S/A", "/S/A/E", "/O");
        assertThat(scenario.bus("/S").state().link()).isEqualTo(LinkSettings.PERFECT);
    }
}
