package dev.shardwire.bench.naming;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Tally;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FleetTest {
    @Test
    void everyInstanceMustHoldItsLastChange() {
        var fleet = new Fleet(List.of("a", "b"), new Lane((first, count) -> {}, new Tally()));
        fleet.lane().send(3);

        fleet.check(Map.of("a", 2L, "b", 1L));
        assertThatIllegalStateException().isThrownBy(() -> fleet.check(Map.of("a", 0L, "b", 1L)));
        assertThatIllegalStateException().isThrownBy(() -> fleet.check(Map.of("a", 2L)));
    }
}
