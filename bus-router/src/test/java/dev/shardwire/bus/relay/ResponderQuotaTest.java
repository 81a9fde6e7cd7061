package dev.shardwire.bus.relay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResponderQuotaTest {
    private final ResponderQuota quota = new ResponderQuota();

    @Test
    void eachOwnerLeavesRoomForTheNextAndAllKeepToTheTotal() {
        int[] taken = IntStream.range(0, 300).map(this::takeAll).toArray();

        assertThat(taken).startsWith(9_000, 4_500, 2_250);
        assertThat(taken[200]).as("from the reserve").isEqualTo(10);
        assertThat(IntStream.of(taken).sum()).isEqualTo(20_000);
    }

    @Test
    void whatIsGivenBackIsFreeAgain() {
        IntStream.range(0, takeAll(1)).forEach(n -> quota.giveBack(1, ">"));

        assertThat(takeAll(1)).isEqualTo(9_000);
    }

    private int takeAll(int owner) {
        int taken = 0;
        while (quota.tryTake(owner, ">")) {
            taken++;
        }
        return taken;
    }
}
