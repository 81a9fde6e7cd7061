package dev.shardwire.bus.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frames;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartitionOutageTest {
    private final List<Integer> movedAt = new ArrayList<>();
    private int second;
    private final PartitionOutage outage = new PartitionOutage(() -> movedAt.add(second), 0.5);

    @Test
    void otherRoutersAreTriedEverMoreRarelyAndANewOutageStartsAfresh() {
        refusals(0, 320);
        refusals(400, 444);
        refusals(500, 545);

        assertThat(movedAt).containsExactly(45, 135, 315, 545);
    }

    @Test
    void onlyAnUnbrokenRunOfFailedCallsIsAReasonToMove() {
        for (second = 0; second <= 100; second++) {
            String answer = second == 40 ? "{}" : "{\"status\":503}";
            outage.onAnswerToCall(Frames.trusted(answer.getBytes(UTF_8)).single(), SECONDS.toNanos(second));
        }

        assertThat(movedAt).containsExactly(86);
    }

    private void refusals(int firstSecond, int lastSecond) {
        for (second = firstSecond; second <= lastSecond; second++) {
            outage.onRefusal(SECONDS.toNanos(second));
        }
    }
}
