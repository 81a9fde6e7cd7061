package dev.shardwire.wire.callback;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TransientLineTest {
    private final AtomicLong bytes = new AtomicLong();
    private final TransientLine line = new TransientLine(bytes);
    private final List<Integer> heard = new ArrayList<>();
    private final Map<Integer, Long> accountedFor = new HashMap<>();
    private int published;
    private int turns;

    @Test
    void whateverIsReplacedOrDroppedTheRestKeepTheirOrderAndCountThem() {
        Random random = new Random(16);
        Map<Integer, Long> sent = new HashMap<>();
        for (int step = 0; step < 50_000; step++) {
            int slot = random.nextInt(40);
            sent.merge(slot, 1L, Long::sum);
            add(slot, random.nextInt(4) == 0 ? 1 << 20 : 100);
            assertThat(bytes.get()).isLessThanOrEqualTo(TransientLine.MAX_BYTES);
            take(random.nextInt(10) == 0 ? random.nextInt(12) : 0);
        }
        take(turns);
        // What was dropped last is told with the next of its slot.
        sent.replaceAll((slot, count) -> count + 1);
        sent.keySet().forEach(slot -> add(slot, 100));
        take(turns);

        assertThat(heard).isSorted().doesNotHaveDuplicates().hasSizeLessThan(published);
        assertThat(accountedFor).isEqualTo(sent);
        assertThat(bytes).hasValue(0);
    }

    @Test
    void aStuckListenerGetsOnlyTheLatestOfEachSlot() {
        for (int n = 0; n < 1_000; n++) {
            add(n % 2, 100);
        }

        assertThat(turns).isEqualTo(2);
        take(2);
        assertThat(heard).containsExactly(999, 1_000);
    }

    @Test
    void aSlowListenerHearsOfEverySlotOfARepeatedBurst() {
        for (int burst = 0; burst < 100; burst++) {
            for (int slot = 0; slot < 50; slot++) {
                add(slot, 100);
            }
            take(10);
        }

        assertThat(accountedFor)
                .hasSize(50)
                .allSatisfy((slot, count) -> assertThat(count).isGreaterThan(75));
    }

    private void add(int slot, int size) {
        int number = ++published;
        boolean needsTurn = line.add(slot, size, 0, skipped -> {
            heard.add(number);
            accountedFor.merge(slot, skipped + 1, Long::sum);
        });
        turns += needsTurn ? 1 : 0;
    }

    private void take(int most) {
        for (int taken = 0; taken < most && turns > 0; taken++, turns--) {
            line.takeTurn();
        }
    }
}
