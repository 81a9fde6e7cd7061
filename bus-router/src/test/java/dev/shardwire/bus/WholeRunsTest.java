package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import org.junit.jupiter.api.Test;

class WholeRunsTest {
    private final Scenario scenario = new Scenario("/ship");

    @Test
    void onlyPublishesThatNothingButTheirAddressCanRefuseGoTogether() {
        assertThat(treatsAlike(publish("/ship", "t", 0, null, 0), 1024)).isTrue();
        assertThat(List.of(
                        publish("/none", "t", 0, null, 0),
                        publish("/ship", Topics.GROUP, 0, null, 0),
                        publish("/ship", "t", 1, null, 0),
                        publish("/ship", "t", 0, "key", 0),
                        publish("/ship", "t", 0, null, 1)))
                .noneMatch(publish -> treatsAlike(publish, 4));
    }

    @Test
    void aRunWhosePathsWouldOverfillAnEntryDoesNot() {
        String path = "/ship";
        for (int depth = 0; depth < 4; depth++) {
            path += "/" + "x".repeat(100);
            scenario.create(path, LinkSettings.UNLIMITED);
        }

        assertThat(treatsAlike(publish(path, "t", 0, null, 0), 512)).isTrue();
        assertThat(treatsAlike(publish(path, "t", 0, null, 0), 1024)).isFalse();
    }

    @Test
    void norDoesOneThatWouldMakeTooManyJobs() {
        for (int queue = 0; queue < 5; queue++) {
            WorkQueuesTest.open(scenario, scenario.bus("/ship").id(), "q" + queue, "job", "");
        }

        assertThat(treatsAlike(publish("/ship", "job", 0, null, 0), 512)).isTrue();
        assertThat(treatsAlike(publish("/ship", "job", 0, null, 0), 1024)).isFalse();
        assertThat(treatsAlike(publish("/ship", "other", 0, null, 0), 1024)).isTrue();
    }

    private boolean treatsAlike(Publish publish, int count) {
        return scenario.committer().treatsAlike(publish, count);
    }

    private static Publish publish(String bus, String topic, double size, String key, int retain) {
        return new Publish(
                new Publish.Address(Scenario.ref(bus), null, topic), RawJson.NULL.bytes(), size, key, "", retain);
    }
}
