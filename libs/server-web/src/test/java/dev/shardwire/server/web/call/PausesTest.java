package dev.shardwire.server.web.call;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PausesTest {
    private final Pauses pauses = new Pauses();

    @Test
    void aRouterThatKeepsRunningHoldsNothingUp() {
        for (long nowMs = 50_000; nowMs < 60_000; nowMs += 250) {
            assertThat(pauses.heldUpMillis(nowMs)).isZero();
        }
    }

    @Test
    void aPauseCountsFromItsStartUntilTheRouterHasCaughtUp() {
        pauses.running(1_000);

        assertThat(pauses.heldUpMillis(31_000)).isEqualTo(30_000);
        pauses.running(31_250);
        assertThat(pauses.heldUpMillis(31_900)).isEqualTo(30_900);
        assertThat(pauses.heldUpMillis(32_000)).isZero();
        assertThat(pauses.heldUpMillis(35_000)).isEqualTo(3_000);
    }

    @Test
    void aSecondPauseBeforeItHasCaughtUpExtendsTheFirst() {
        pauses.running(1_000);
        pauses.running(31_000);

        assertThat(pauses.heldUpMillis(33_000)).isEqualTo(32_000);
    }
}
