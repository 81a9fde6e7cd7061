package dev.shardwire.wire.socket;

import static dev.shardwire.wire.socket.Heartbeat.Verdict.PING;
import static dev.shardwire.wire.socket.Heartbeat.Verdict.SILENT;
import static dev.shardwire.wire.socket.Heartbeat.Verdict.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
    private final Heartbeat heartbeat = new Heartbeat();

    @Test
    void aQuietPeerIsPingedAndThenGivenUp() {
        assertThat(ticks(10, true, false)).contains(PING).doesNotContain(SILENT);
        assertThat(ticks(1, true, false)).containsExactly(SILENT);
    }

    @Test
    void onlyTimeSpentReadingCounts() {
        ticks(9, true, false);
        assertThat(ticks(100, false, false)).doesNotContain(SILENT);
        assertThat(ticks(2, true, false)).last().isEqualTo(SILENT);
    }

    @Test
    void aPeerThatTalksButNeverReadsIsASlowConsumer() {
        for (int tick = 0; tick < 30; tick++) {
            heartbeat.heard();
            assertThat(heartbeat.tick(true, true)).isNotEqualTo(STALLED);
        }
        assertThat(heartbeat.tick(true, true)).isEqualTo(STALLED);
    }

    @Test
    void aSlowReaderThatMakesProgressStays() {
        for (int round = 0; round < 10; round++) {
            assertThat(ticks(10, true, true)).doesNotContain(SILENT, STALLED);
            heartbeat.unblocked();
        }
    }

    private List<Heartbeat.Verdict> ticks(int count, boolean reading, boolean blocked) {
        return Stream.generate(() -> heartbeat.tick(reading, blocked))
                .limit(count)
                .toList();
    }
}
