package dev.shardwire.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WorkloadsTest {
    private final Tally fast = new Tally();
    private final Tally slow = new Tally();
    private final Lane lane = new Lane((first, count) -> {}, List.of(fast, slow), List.of());

    @Test
    void aFloodSendsWholeBatchesWithinItsWindow() {
        var flood = new Flood(List.of(lane), 10, 4);
        flood.send();
        assertThat(lane.sent()).isEqualTo(8);

        LongStream.range(0, 8).forEach(fast::arrived);
        slow.arrived(0);
        flood.send();
        assertThat(lane.sent()).isEqualTo(8);

        slow.arrived(1);
        flood.send();
        assertThat(lane.sent()).isEqualTo(12);
        assertThat(flood.done()).isEqualTo(10);
    }

    @Test
    void aFloodIsNotSettledWhileOneReceiverLacksItsLastMessage() {
        var flood = new Flood(List.of(lane), 1, 1);
        flood.send();
        fast.arrived(0);
        assertThat(flood.isSettled()).isFalse();

        slow.arrived(0);
        assertThat(flood.isSettled()).isTrue();
    }

    @Test
    void aTrickleWaitsForEachBatchAndTheFloodThenResumes() {
        var flood = new Flood(List.of(lane), 10, 2);
        flood.setTrickling(true);
        flood.send();
        flood.send();
        assertThat(lane.sent()).isEqualTo(2);

        flood.setTrickling(false);
        flood.send();
        assertThat(lane.sent()).isEqualTo(10);
    }

    @Test
    void aChangeIsTimedOnlyWhenItsLastWatcherHasIt() {
        var paced = Paced.lastDelivery(lane, Duration.ofHours(1));
        paced.beginWindow();
        paced.send();
        fast.arrived(0);
        assertThatIllegalStateException().isThrownBy(paced.endWindow()::getAsDouble);

        paced.beginWindow();
        slow.arrived(0);
        assertThat(paced.endWindow().getAsDouble()).isPositive();
        paced.send();
        assertThat(lane.sent()).isOne();
    }

    @Test
    void thePercentileIsTheNearestRank() {
        assertThat(Paced.percentile99(LongStream.rangeClosed(1, 100).map(i -> 101 - i)))
                .isEqualTo(99);
        assertThat(Paced.percentile99(LongStream.rangeClosed(1, 101))).isEqualTo(100);
        assertThat(Paced.percentile99(LongStream.rangeClosed(1, 10))).isEqualTo(10);
    }
}
