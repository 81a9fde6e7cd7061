package dev.shardwire.naming.liveness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LeasesTest {
    private final Leases leases = new Leases();
    private final Map<InstanceId, Long> deadlines = new HashMap<>();

    @Test
    void aLeaseExpiresAtItsLatestDeadlineWhetherThatMovedForwardOrBack() {
        Random random = new Random(1);
        for (long now = 0; now < 5_000; now++) {
            InstanceId id = new InstanceId("zone", "z" + random.nextInt(30));
            if (random.nextInt(10) == 0) {
                leases.end(id);
                deadlines.remove(id);
            } else {
                long deadline = now + random.nextInt(100);
                leases.extend(id, deadline);
                deadlines.put(id, deadline);
            }
            if (random.nextInt(5) == 0) {
                checkAt(now, 1 + random.nextInt(15));
            }
        }
    }

    private void checkAt(long now, int limit) {
        List<Long> earliest = deadlines.values().stream()
                .filter(deadline -> deadline <= now)
                .sorted()
                .limit(limit)
                .toList();
        assertThat(leases.expired(deadline -> deadline <= now, limit))
                .doesNotHaveDuplicates()
                .map(deadlines::get)
                .isEqualTo(earliest);
    }
}
