package dev.shardwire.wire.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ServiceClockTest {
    private long nanos = -5_000_000_000L;
    private long wallMillis = 1_700_000_000_000L;
    private final ServiceClock clock = new ServiceClock(() -> nanos, () -> wallMillis);

    @Test
    void itNeverPromisesMoreTimeThanThereIsWhateverTheDelaysAndDrift() {
        Random random = new Random(16);
        double serviceMillis = 123_456;
        for (int round = 0; round < 10_000; round++) {
            ServiceClock.Moment asked = clock.now();
            serviceMillis += pass(random);
            long answer = (long) serviceMillis;
            serviceMillis += pass(random);
            clock.onAnswer(asked, answer);
            serviceMillis += pass(random);

            long deadlineMs = (long) serviceMillis + 100_000;
            assertThat(clock.millisUntil(deadlineMs)).isPositive().isLessThanOrEqualTo((long)
                    (deadlineMs - serviceMillis));
            assertThat(clock.deadlineIn(100_000)).isLessThanOrEqualTo(deadlineMs);
        }
    }

    @Test
    void aQuestionThatWasHeldUpDoesNotLoosenIt() {
        clock.onAnswer(clock.now(), 1_000);
        ServiceClock.Moment asked = clock.now();
        pass(3_000);

        clock.onAnswer(asked, 4_000);

        assertThat(clock.millisUntil(4_100)).isBetween(90L, 100L);
    }

    @Test
    void anAnswerThatWasHeldUpDoesNotShortenDeadlines() {
        clock.onAnswer(clock.now(), 1_000);
        ServiceClock.Moment asked = clock.now();
        pass(3_000);

        clock.onAnswer(asked, 1_000);

        assertThat(clock.deadlineIn(100)).isBetween(4_090L, 4_100L);
    }

    @Test
    void theNextAnswerUndoesAStepOfTheWallClock() {
        clock.onAnswer(clock.now(), 1_000);
        wallMillis += 30_000;

        clock.onAnswer(clock.now(), 1_000);

        assertThat(clock.deadlineIn(100)).isBetween(1_090L, 1_100L);
    }

    @Test
    void pingsOnASlowLinkBackOffToTheUsualPace() {
        assertThat(IntStream.of(0, 1, 2, 3, 4, 5, 6, 1_000_000).mapToLong(ClockPings::delayMillis))
                .containsExactly(2_000L, 100L, 200L, 400L, 800L, 1_600L, 2_000L, 2_000L);
    }

    @Test
    void timeDuringWhichTheMachineSleptCounts() {
        clock.onAnswer(clock.now(), 1_000);

        wallMillis += 30_000;

        assertThat(clock.millisUntil(6_000)).isZero();
    }

    @Test
    void anAnswerPastTheBoundReplacesIt() {
        clock.onAnswer(clock.now(), 1_000);

        clock.onAnswer(clock.now(), 31_000);

        assertThat(clock.millisUntil(6_000)).isZero();
    }

    @Test
    void nothingHasTimeBeforeTheFirstAnswerOrAfterTheSocketsEnd() {
        assertThat(clock.millisUntil(6_000)).isZero();
        clock.onAnswer(clock.now(), 1_000);
        assertThat(clock.millisUntil(6_000)).isPositive();
        clock.stop();
        assertThat(clock.millisUntil(6_000)).isZero();
    }

    /** Returns how much passed on a service's clock that runs a little fast. */
    private double pass(Random random) {
        int millis = random.nextInt(10) == 0 ? random.nextInt(30_000) : random.nextInt(5);
        pass(millis);
        return millis * (1 + random.nextDouble() / 2_000);
    }

    private void pass(long millis) {
        nanos += millis * 1_000_000;
        wallMillis += millis;
    }
}
