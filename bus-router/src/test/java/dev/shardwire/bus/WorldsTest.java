package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WorldsTest {
    private final Scenario scenario =
            new Scenario("/lobby").createIn("match", "/red/team").createIn("match", "/blue");

    @Test
    void aBusIsInItsTreesWorldAndStaysThere() {
        scenario.create("/red/team/medic", LinkSettings.UNLIMITED).detach("/red/team");
        scenario.attach("/team", "/blue");
        scenario.rename("/team", "green");

        assertThat(Scenario.all(scenario.forest()))
                .extracting(bus -> bus.path() + " " + bus.world())
                .containsExactlyInAnyOrder(
                        "/lobby default", "/red match", "/green match", "/green/blue match", "/green/medic match");
    }

    @Test
    void nothingJoinsTwoWorlds() {
        var lobby = new Publish(
                new Publish.Address(Scenario.ref("/lobby"), null, "t"), RawJson.NULL.bytes(), 0, null, "", 0);
        var blue = new Publish(
                new Publish.Address(Scenario.ref("/blue"), null, "t"), RawJson.NULL.bytes(), 0, null, "", 0);
        CompletableFuture<String> both = scenario.submit(new PendingWrites(null), List.of(lobby, blue));
        scenario.advance(Duration.ZERO);

        assertThatThrownBy(both::join).hasMessageContaining("different-worlds");
        assertThatThrownBy(() -> scenario.attach("/lobby", "/blue")).hasMessageStartingWith("different-worlds");
        assertThatThrownBy(() -> scenario.createIn("other", "/red")).hasMessageStartingWith("different-worlds");
        assertThatThrownBy(() -> scenario.createIn("default", "/red/new")).hasMessageStartingWith("different-worlds");
        assertThatThrownBy(() -> scenario.publish("/blue", "/lobby", "t", 0))
                .hasMessageStartingWith("different-worlds");
    }

    @Test
    void aWorldGoesWithItsLastBus() {
        assertThat(scenario.forest().worlds(Grant.EVERYTHING)).isEqualTo(Map.of("default", 1, "match", 3));
        assertThat(scenario.forest().worlds(new BusPath("/red/team")::isPrefixOf))
                .isEqualTo(Map.of("match", 1));

        scenario.remove("/red");
        assertThat(scenario.forest().worlds(Grant.EVERYTHING)).isEqualTo(Map.of("default", 1, "match", 1));
        scenario.remove("/blue");
        assertThat(scenario.forest().worlds(Grant.EVERYTHING)).isEqualTo(Map.of("default", 1));
    }

    @Test
    void theLimitOnBusesCountsThoseOfOtherPartitions() {
        var edit = new TopologyEdit(new Forest(), new Neighbours(List.of(scenario.forest())), 64, 5);

        assertThat(edit.create(new BusPath("/fifth"), null, LinkSettings.PERFECT)
                        .created())
                .isTrue();
        assertThatThrownBy(() -> edit.create(new BusPath("/sixth"), null, LinkSettings.PERFECT))
                .hasMessageContaining("max-buses");
    }
}
