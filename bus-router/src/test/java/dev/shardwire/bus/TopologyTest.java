package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopologyTest {
    @Test
    void nameThatIsTakenRefusesAttachDetachAndRename() {
        Scenario scenario = new Scenario("/A/B", "/A/C", "/B");
        List<Runnable> clashes = List.of(
                () -> scenario.attach("/A", "/B"), () -> scenario.detach("/A/B"), () -> scenario.rename("/A/C", "B"));

        clashes.forEach(clash -> assertThatThrownBy(clash::run).hasMessageStartingWith("name-taken"));
        assertThat(scenario.paths()).containsExactly("/A", "/A/B", "/A/C", "/B");
    }

    @Test
    void attachMayReachTheDepthLimitButNotPassIt() {
        Scenario scenario = new Scenario("/a".repeat(62), "/b/b/b", "/c/c");

        assertThatThrownBy(() -> scenario.attach("/a".repeat(62), "/b")).hasMessageContaining("65 buses deep");
        scenario.attach("/a".repeat(62), "/c");
        assertThat(scenario.paths()).contains("/a".repeat(62) + "/c/c");
    }

    @Test
    void pathsAreCappedInAllAndARemovalMakesRoom() {
        String deep = "/" + "d".repeat(13_000_000);
        Scenario scenario = new Scenario("/A/B");
        scenario.create(deep, LinkSettings.UNLIMITED);
        String id = scenario.forest().at(new BusPath(deep)).id();

        assertThatThrownBy(() -> scenario.create(deep + "/x", LinkSettings.UNLIMITED))
                .hasMessageStartingWith("too-many");
        assertThatThrownBy(() -> scenario.rename("/A", "a".repeat(7_000_000))).hasMessageStartingWith("too-many");
        scenario.remove(id);
        scenario.rename("/A", "a".repeat(7_000_000));
        assertThat(scenario.forest().size()).isEqualTo(2);
    }

    @Test
    void forestRestoredFromItsBusesInAnyOrderIsTheSame() {
        for (long seed = 0; seed < 50; seed++) {
            RandomForest random = RandomForest.seeded(seed);
            IntStream.range(0, 20).forEach(n -> random.reshape());
            List<BusState> stored = Scenario.all(random.scenario().forest()).stream()
                    .map(Bus::state)
                    .collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(stored, random.random());

            assertThat(Scenario.all(Forest.restore(stored, id -> 1, 0)).stream()
                            .map(bus -> bus.path().text()))
                    .isEqualTo(random.scenario().paths());
        }
    }
}
