package dev.shardwire.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.commit.CommitResult;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Decoder;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkQueuesTest {
    @Test
    void aMessageGoesToTheMatchingQueuesOnItsRouteHoweverTheTreesChange() {
        int jobs = 0;
        for (long seed = 0; seed < 30; seed++) {
            RandomForest random = RandomForest.seeded(seed);
            Scenario scenario = random.scenario();
            List<WorkQueue> queues = new ArrayList<>();
            for (int step = 0; step < 30; step++) {
                queues.add(open(scenario, scenario.bus(random.path()).id(), "q" + step, random.pattern(), ""));
                random.reshape();
                String sender = random.path();
                String within = random.within(sender);
                String topic = random.topic();

                scenario.publish(sender, within, topic, 0);

                Bus from = scenario.bus(sender);
                Route route = Route.of(from, within == null ? from.root() : scenario.bus(within));
                List<String> expected = queues.stream()
                        .filter(queue -> route.stops().stream()
                                .anyMatch(stop -> stop.busId().equals(queue.busId())))
                        .filter(queue -> Topics.matches(queue.pattern(), topic))
                        .map(WorkQueue::id)
                        .toList();
                assertThat(lastEntry(scenario).queues().woken())
                        .as("seed %d", seed)
                        .containsExactlyInAnyOrderElementsOf(expected);
                jobs += expected.size();
            }
            assertThat(scenario.dispatcher().state().queues().size())
                    .isEqualTo(queues.stream()
                            .filter(queue -> scenario.forest().withId(queue.busId()) != null)
                            .count());
        }
        assertThat(jobs).isGreaterThan(300);
    }

    @Test
    void theManyFullQueuesOfOneOwnerShareOneNoticeAndAnothersIsStillNamed() {
        var scenario = new Scenario("/a");
        Map<CommitResult.QueuesFull.Inflow, Integer> room = new HashMap<>();
        for (int n = 0; n <= 10; n++) {
            WorkQueue queue = open(scenario, scenario.bus("/a").id(), "q" + n, ">", n < 10 ? "greedy" : "modest");
            room.put(new CommitResult.QueuesFull.Inflow(queue.id(), ""), 0);
        }
        scenario.turnDown(new CommitResult.QueuesFull(room));

        String id = scenario.publish("/a", "t", RawJson.NULL);

        assertThat(lastEntry(scenario).messages()).hasSize(3);
        assertThat(new String(scenario.log().get(scenario.log().size() - 1), UTF_8))
                .contains("\"queue\":\"q10\"", "\"queues\":10");
        assertThat(scenario.drops()).hasSize(11).allMatch(drop -> drop.id().equals(id));
    }

    static WorkQueue open(Scenario scenario, String busId, String name, String pattern, String owner) {
        var queue =
                scenario.committer().openQueue(new PendingWrites(null), edit -> edit.open(busId, name, pattern, owner));
        scenario.advance(Duration.ZERO);
        return requireNonNull(queue.getNow(null));
    }

    private static Batch lastEntry(Scenario scenario) {
        return Decoder.batch(scenario.log().get(scenario.log().size() - 1), (id, length) -> new byte[0]);
    }
}
