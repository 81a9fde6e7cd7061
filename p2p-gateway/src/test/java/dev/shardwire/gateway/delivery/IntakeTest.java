package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Rate;
import org.junit.jupiter.api.Test;

class IntakeTest {
    private static final int MIB = 1 << 20;
    private static final long SECOND = 1_000_000_000;
    private static final int MESSAGE = MIB - Parcel.OVERHEAD_BYTES;

    @Test
    void pastItsBurstASenderIsSlowedToFourTimesItsThrottleAndNobodyElseIs() {
        Intake intake = new Intake(new Rate(MIB, MIB, 0), 8 * MIB);
        for (int i = 0; i < 17; i++) {
            assertThat(intake.take("alice", MESSAGE, 0)).isZero();
        }
        assertThat(intake.take("alice", MESSAGE, 0)).isEqualTo(SECOND / 4);
        intake.forgetIdleSenders(SECOND / 4);
        assertThat(intake.pauseNanos("alice", SECOND / 4)).isZero();
        assertThat(intake.take("alice", MESSAGE, SECOND / 4)).isEqualTo(SECOND / 4);
        assertThat(intake.take("bob", MESSAGE, SECOND / 4)).isZero();
    }

    @Test
    void withoutAThrottleNobodyIsSlowed() {
        Intake intake = new Intake(new Rate(0, 0, 0), MIB);
        assertThat(intake.take("alice", 1000 * MIB, 0)).isZero();
    }
}
