package dev.shardwire.bench.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bench.measure.Measurement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterBenchmarksTest {
    @Test
    void aMastersShareIsOfTheMastersAloneSoThatReplicasCannotFlatterIt() {
        var cpu = Map.of("master-1", 1.0, "master-2", 2.0, "master-3", 1.0, "replica-1", 4.0, "bus-router", 9.0);

        assertThat(ClusterBenchmarks.busiestMastersPercent(
                        new Measurement(List.of(), cpu, Map.of(), 0, 0, 0, List.of())))
                .isEqualTo(50);
    }
}
