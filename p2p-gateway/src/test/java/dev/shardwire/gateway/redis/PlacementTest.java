package dev.shardwire.gateway.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlacementTest {
    /** The CRC-32 of this text is the standard's check value, 0xcbf43926. */
    @Test
    void theRuleThatFindsStoredPeersStaysAsItIs() {
        assertThat(new Placement(List.of(1, 4, 16)).candidates("123456789")).containsExactly(6, 2, 0);
        assertThat(new Placement(List.of(1, 2, 8, 16)).candidates("123456789")).containsExactly(6, 0);
    }

    @Test
    void numberedIdsFallEvenly() {
        var placement = new Placement(List.of(16));
        Map<Integer, Long> counts = IntStream.range(0, 16_000)
                .mapToObj(number -> placement.candidates("player-" + number).get(0))
                .collect(Collectors.groupingBy(partition -> partition, Collectors.counting()));

        assertThat(counts.values()).hasSize(16).allMatch(count -> count > 900 && count < 1_100);
    }
}
