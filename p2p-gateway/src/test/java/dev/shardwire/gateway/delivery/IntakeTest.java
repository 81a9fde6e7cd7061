package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.communication.Rate;
import org.junit.jupiter.api.Test;

class IntakeTest {
    private static final int MIB = 1 << 20;
    private static final long SECOND = 1_000_000_000;
    private static final int MESSAGE = MIB - PeerMessage.OVERHEAD_BYTES;

    private long now;

    @Test
    void pastItsBurstASenderIsSlowedToFourTimesItsThrottleAndNobodyElseIs() {
        Intake intake = new Intake(new Rate(MIB, MIB, 0), 8 * MIB, () -> now);
        for (int i = 0; i < 17; i++) {
            assertThat(intake.take("alice", Rights.PLAYER, MESSAGE)).isZero();
        }
        assertThat(intake.take("alice", Rights.PLAYER, MESSAGE)).isEqualTo(SECOND / 4);
        assertThatThrownBy(() -> intake.takeOrRefuse("alice", Rights.PLAYER, 1)).hasMessageStartingWith("queue-full");
        now = SECOND / 4;
        intake.forgetIdle();
        intake.takeOrRefuse("alice", Rights.PLAYER, MESSAGE);
        assertThat(intake.take("alice", Rights.PLAYER, MESSAGE)).isEqualTo(SECOND / 2);
        assertThat(intake.take("bob", Rights.PLAYER, MESSAGE)).isZero();
    }

    @Test
    void withoutAThrottleNobodyIsSlowed() {
        Intake intake = new Intake(new Rate(0, 0, 0), MIB, () -> now);
        assertThat(intake.take("alice", Rights.PLAYER, 1000 * MIB)).isZero();
    }
}
