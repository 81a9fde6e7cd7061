package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Random calls to a paused world, made once one by one, and again in other circumstances. */
class RepeatabilityTest {
    private static final List<String> BUSES = List.of("", "/a", "/b", "/a/c", "/a/d", "/b/e");

    /**
     * @param isHasty whether publishes are sent without waiting for their answers, among another world's, while commits
     *     lose races and real time passes
     */
    private static List<String> run(long calls, long seed, String root, boolean isHasty) {
        var random = new Random(calls);
        Map<BusPath, LinkSettings> links = new LinkedHashMap<>();
        BUSES.forEach(bus -> links.put(new BusPath(root + bus), randomLink(random)));
        Scenario scenario = new Scenario().create("/noise", 1000);
        scenario.advance(Duration.ofNanos(isHasty ? 123_456_000 : 0));
        scenario.put("w", links).setSpeed("w", 0).editWorld("w", (rules, old) -> rules.withSeed(old, seed));
        var socket = new PendingWrites(null);
        for (int round = 0; round < 12; round++) {
            CompletableFuture<?> last = CompletableFuture.completedFuture(true);
            for (int i = random.nextInt(6); i > 0; i--) {
                var address = new Publish.Address(Scenario.ref(root + randomBus(random)), null, "m" + round + "-" + i);
                last = scenario.submit(
                        socket,
                        List.of(new Publish(address, RawJson.NULL.bytes(), 1 + random.nextInt(30), null, "", 0)));
                if (!isHasty) {
                    scenario.advance(Duration.ZERO);
                }
            }
            // The next call comes as soon as the answer does, which may be before the steps that are due at once.
            String bus = root + randomBus(random);
            LinkSettings link = randomLink(random);
            boolean toNext = random.nextBoolean();
            long micros = random.nextInt(40_000);
            CompletableFuture<?> done = last.thenCompose(id -> scenario.relink(bus, link))
                    .thenCompose(edited -> scenario.submitToWorld(
                            "w", (rules, old) -> toNext ? rules.advanceToNext(old) : rules.advanceBy(old, micros)));
            if (isHasty) {
                scenario.turnDown(new CommitResult.Stale());
                scenario.publish("/noise", null, "noise", 1);
            }
            scenario.advance(Duration.ofMillis(isHasty ? 7 : 0));
            assertThat(done).isCompleted();
        }
        scenario.advanceTo("w", 100_000);
        return Timeline.of(scenario).stream()
                .filter(line -> !line.startsWith("noise"))
                .map(line -> line.replace(root, ""))
                .toList();
    }

    private static String randomBus(Random random) {
        return BUSES.get(random.nextInt(BUSES.size()));
    }

    private static LinkSettings randomLink(Random random) {
        return random.nextBoolean()
                ? LinkSettings.PERFECT
                : new LinkSettings(
                        1000,
                        random.nextInt(2) * 5000L,
                        random.nextInt(2) * 9000L,
                        random.nextInt(2) * 0.3,
                        random.nextInt(8) == 0);
    }

    @Test
    void theSameCallsGiveTheSameArrivalsInTheSameOrder() {
        for (long calls = 0; calls < 300; calls++) {
            assertThat(run(calls, 42, "/copy", true))
                    .as("calls %d", calls)
                    .isNotEmpty()
                    .isEqualTo(run(calls, 42, "/ship", false));
        }
    }

    @Test
    void anotherSeedGivesOthers() {
        assertThat(run(1, 43, "/ship", false)).isNotEqualTo(run(1, 42, "/ship", false));
    }

    @Test
    void settingTheSeedAgainRepeatsTheDraws() {
        Scenario scenario = new Scenario()
                .put("w", Map.of(new BusPath("/S"), new LinkSettings(1000, 0, 500_000, 0, false)))
                .setSpeed("w", 0);
        for (int round = 1; round <= 3; round++) {
            if (round != 2) {
                scenario.editWorld("w", (rules, old) -> rules.withSeed(old, 7));
            }
            scenario.publish("/S", null, "t", 1);
            scenario.advanceTo("w", 1000.0 * round);
        }

        List<Long> delays = Timeline.of(scenario).stream()
                .map(line -> Math.round(Timeline.millisOf(line) * 1000) % 1_000_000)
                .toList();
        assertThat(delays.get(2)).isEqualTo(delays.get(0)).isNotEqualTo(delays.get(1));
    }
}
