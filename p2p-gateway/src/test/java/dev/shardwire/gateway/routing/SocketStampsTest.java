package dev.shardwire.gateway.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.StampClock;
import org.junit.jupiter.api.Test;

class SocketStampsTest {
    private static final long PAUSE_MICROS = 10_000_000;
    private static final long OPENED_AT_MICROS = 1_000_000_000;

    private long now = OPENED_AT_MICROS;
    private final SocketStamps stamps = new SocketStamps(new StampClock(() -> now));

    @Test
    void aSendOnASocketThatOutlastedAPauseIsStampedAsNew() {
        now += PAUSE_MICROS;
        assertThat(stamps.needsCheck()).isTrue();

        now += SocketStamps.CHECK_MICROS;
        assertThat(stamps.endCheck(true)).isTrue();
        assertThat(stamps.next()).isEqualTo(now);
    }

    @Test
    void aCheckThatASecondPauseCutShortIsRepeated() {
        now += PAUSE_MICROS;
        assertThat(stamps.needsCheck()).isTrue();

        now += PAUSE_MICROS;
        assertThat(stamps.endCheck(true)).isFalse();

        now += SocketStamps.CHECK_MICROS;
        assertThat(stamps.endCheck(false)).isTrue();
        assertThat(stamps.next()).isEqualTo(OPENED_AT_MICROS + 1);
    }
}
