package dev.shardwire.bus.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RoundRobinTest {
    @Test
    void turnsComeAsInAQueueWhoseFirstGoesToTheBack() {
        Random random = new Random(1);
        RoundRobin<Integer> turns = new RoundRobin<>();
        Map<Integer, RoundRobin.Node<Integer>> nodes = new HashMap<>();
        List<Integer> queue = new ArrayList<>();
        for (int step = 0; step < 5_000; step++) {
            if (random.nextInt(8) >= queue.size()) {
                nodes.put(step, turns.add(step));
                queue.add(step);
            } else if (random.nextInt(4) > 0) {
                turns.remove(nodes.remove(queue.remove(random.nextInt(queue.size()))));
            }
            int count = random.nextInt(6);
            int served = Math.min(count, queue.size());
            assertThat(turns.next(count)).isEqualTo(queue.subList(0, served));
            Collections.rotate(queue, -served);
            assertThat(turns.all()).isEqualTo(queue);
        }
    }
}
