package dev.shardwire.gateway.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs the real rules through random faults. {@code -Dschedules=100000} searches further. */
class SimulationTest {
    private static final int SCHEDULES = Integer.getInteger("schedules", 300);

    @Test
    void messagesArriveInOrderOrNeverAndEveryLeaseComesBack() {
        List<World.Tally> tallies =
                LongStream.range(0, SCHEDULES).mapToObj(seed -> run(seed, true)).toList();

        long sent = tallies.stream().mapToLong(World.Tally::sent).sum();
        long arrived = tallies.stream().mapToLong(World.Tally::arrived).sum();
        // Refusing everything would keep the order too.
        assertThat(arrived).isGreaterThan(sent * 2 / 3);
    }

    @Test
    void withoutFaultsEveryMessageArrives() {
        LongStream.range(0, 50)
                .mapToObj(seed -> run(seed, false))
                .forEach(tally ->
                        assertThat(tally.arrived()).isEqualTo(tally.sent()).isGreaterThan(300));
    }

    @Test
    void aGatewayThatStandsStillTwiceInARowKeepsTheOrder() {
        assertThat(run(6035, true).arrived()).isPositive();
    }

    private static World.Tally run(long seed, boolean hasFaults) {
        try {
            return new World(seed, hasFaults).run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + ": " + e.getMessage(), e);
        }
    }
}
