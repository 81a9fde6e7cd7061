package dev.shardwire.bus.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RotaTest {
    @Test
    void turnsComeAsInAQueueWhoseFirstGoesToTheBack() {
        Random random = new Random(1);
        Rota<Integer> rota = new Rota<>();
        Map<Integer, Rota.Seat<Integer>> seats = new HashMap<>();
        List<Integer> queue = new ArrayList<>();
        for (int step = 0; step < 5_000; step++) {
            if (random.nextInt(8) >= queue.size()) {
                seats.put(step, rota.join(step));
                queue.add(step);
            } else if (random.nextInt(4) > 0) {
                rota.leave(seats.remove(queue.remove(random.nextInt(queue.size()))));
            }
            int count = random.nextInt(6);
            int served = Math.min(count, queue.size());
            assertThat(rota.next(count)).isEqualTo(queue.subList(0, served));
            Collections.rotate(queue, -served);
            assertThat(rota.all()).isEqualTo(queue);
        }
    }
}
