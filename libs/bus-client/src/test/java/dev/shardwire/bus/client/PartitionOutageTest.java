package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartitionOutageTest {
    private final List<Integer> movedAt = new ArrayList<>();
    private int second;
    private final PartitionOutage outage = new PartitionOutage(() -> movedAt.add(second));

    @Test
    void otherRoutersAreTriedEverMoreRarelyAndANewOutageStartsAfresh() {
        refusals(0, 100);
        refusals(200, 209);
        refusals(300, 310);

        assertThat(movedAt).containsExactly(10, 30, 70, 310);
    }

    private void refusals(int firstSecond, int lastSecond) {
        for (second = firstSecond; second <= lastSecond; second++) {
            outage.onRefusal(SECONDS.toNanos(second));
        }
    }
}
