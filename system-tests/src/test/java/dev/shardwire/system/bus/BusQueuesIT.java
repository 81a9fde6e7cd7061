package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Jobs.describe;
import static dev.shardwire.system.bus.Jobs.dropped;
import static dev.shardwire.system.bus.Jobs.each;
import static dev.shardwire.system.bus.Jobs.member;
import static dev.shardwire.system.bus.Jobs.next;
import static dev.shardwire.system.bus.Jobs.shown;
import static dev.shardwire.system.bus.Jobs.step;
import static dev.shardwire.system.bus.Ship.plus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Work queues, with members on both routers. */
@SharedSuite(Setup.LOCAL_MODE)
class BusQueuesIT {
    private final Http one;
    private final Http two;

    @AutoClose
    private final TestSocket near;

    @AutoClose
    private final TestSocket far;

    @AutoClose
    private final TestSocket watcher;

    BusQueuesIT(Suite suite) {
        one = suite.bus(0).http();
        two = suite.bus(1).http();
        near = one.socket("/v1/ws");
        far = two.socket("/v1/ws");
        watcher = two.socket("/v1/ws");
    }

    @Test
    void aQueueCollectsWhatReachesItsBusAndHandsItOutWithinPrefetch() {
        Ship ship = Ship.with(one, "/B", "/E").bandwidth("/B", 1000);
        Jobs.open(two, ship.path("/E"));
        String id = ship.publish(plus(ship.message("/B", "job.a", 1), "headers", Map.of("unit", "é")));
        ship.publish(plus(ship.message("/B", "job.a", "too near"), "within", ship.path("/B")));
        ship.publish("/B", "other", "no job");
        String simulated = ship.publish(plus(ship.message("/B", "job.b", 2), "size", 1));
        ship.landed(simulated);
        ship.publish("", "job.c", 3);

        JsonNode joined = far.ok(member(ship.path("/E"), "prefetch", 2));
        List<JsonNode> jobs = far.await("message", 2);
        assertThat(Ship.texts(jobs, "id")).containsExactly(id, simulated);
        assertThat(jobs.get(0).at("/headers/unit").asString()).isEqualTo("é");
        assertThat(jobs.get(0).path("sender").asString()).isEqualTo(ship.path("/B"));
        assertThat(jobs.get(0).has("cursor")).isFalse();
        assertThat(jobs.get(0).path("deadlineMs").asLong()
                        - joined.path("nowMs").asLong())
                .isBetween(20_000L, 40_000L);
        assertThat(figures(ship.path("/E"))).containsExactly(3, 2, 1);

        far.ok(step("ack", jobs.get(0)));
        assertThat(next(far, 1)).containsExactly("3#1");
        assertThat(codeOf(far, step("ack", jobs.get(0)))).isEqualTo("job-lost");
        assertThat(figures(ship.path("/E"))).containsExactly(2, 2, 1);
    }

    @Test
    void jobsThatComeOneByOneAreSpreadOverTheMembersOfAllRouters() {
        String bus = Ship.with(one, "").path("");
        near.ok(member(bus, "prefetch", 100));
        far.ok(member(bus, "prefetch", 100));
        watcher.ok(member(bus, "prefetch", 100));
        for (int n = 0; n < 60; n++) {
            Jobs.publish(one, bus, n, n + 1);
        }
        List<TestSocket> members = List.of(near, far, watcher);
        Await.until(
                "all jobs",
                () -> members.stream().mapToInt(BusQueuesIT::jobsSeenBy).sum() == 60);

        assertThat(members).map(BusQueuesIT::jobsSeenBy).allMatch(jobs -> jobs >= 10);
    }

    @Test
    void aJobWhoseTimeRunsOutGoesToAnotherMemberAndIsLostToTheFirst() {
        String bus = Ship.with(one, "").path("");
        near.ok(member(bus, "ackSeconds", 2));
        Jobs.publish(one, bus, 0, 1);
        JsonNode job = near.await("message");
        far.ok(member(bus));
        long extendedAtNanos = System.nanoTime();
        assertThat(near.ok(step("extend", job)).path("deadlineMs").asLong())
                .isGreaterThan(job.path("deadlineMs").asLong());

        JsonNode again = far.await("message");

        assertThat(Duration.ofNanos(System.nanoTime() - extendedAtNanos)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(describe(again)).isEqualTo("0#2");
        for (String type : List.of("ack", "extend", "nack")) {
            assertThat(codeOf(near, step(type, job))).isEqualTo("job-lost");
            assertThat(codeOf(far, step(type, job))).isEqualTo("job-lost");
        }
        far.ok(step("ack", again));
        assertThat(figures(bus)).containsExactly(0, 0, 2);
    }

    @Test
    void theJobsOfASocketThatEndsGoOnAtOnceAndInOrder() {
        String bus = Ship.with(one, "").path("");
        near.ok(member(bus, "ackSeconds", 3600));
        Jobs.publish(one, bus, 0, 3);
        near.await("message", 3);
        far.ok(member(bus));

        near.abort();

        assertThat(next(far, 3)).containsExactly("0#2", "1#2", "2#2");
        assertThat(figures(bus)).containsExactly(3, 3, 1);
    }

    @Test
    void aDrainingMemberGetsNoMoreAndAJobThatNeverStartedKeepsItsAttempt() {
        String bus = Ship.with(one, "").path("");
        near.ok(member(bus, "prefetch", 2, "maxAttempts", 1));
        Jobs.publish(one, bus, 0, 4);
        List<JsonNode> jobs = near.await("message", 2);

        near.ok(Map.of("type", "drain", "sub", "w"));
        near.ok(step("ack", jobs.get(0)));
        near.ok(plus(step("nack", jobs.get(1)), "started", false));
        assertThat(figures(bus)).containsExactly(3, 0, 1);
        near.ok(Map.of("type", "unsubscribe", "sub", "w"));

        far.ok(member(bus));
        assertThat(next(far, 3)).containsExactly("1#1", "2#1", "3#1");
    }

    @Test
    void theJobsOfADeletedBusThatSentThemAreAnnouncedOnTheNearestBusAbove() {
        Ship ship = Ship.with(one, "/B", "/B/C");
        Jobs.open(one, ship.path("/B/C"));
        String id = ship.publish("/B/C", "job.a", 1);
        ship.subscribe(watcher, "", "bus.dropped");

        one.delete(ship.url("/B") + "?recursive=true").expect(204);

        assertThat(dropped(watcher, 1)).containsExactly("bus-gone " + id);
    }

    @Test
    void theLastFailedAttemptIsAnnouncedOnBothBusesAndFeedsNoLoop() {
        Ship ship = Ship.with(one, "/B", "/E");
        ship.subscribe(watcher, "/B", "bus.dropped");
        far.ok(member(ship.path("/E"), "queue", "dead", "pattern", "bus.dropped", "maxAttempts", 1));
        near.ok(member(ship.path("/E"), "pattern", ">", "maxAttempts", 2));
        String id = ship.publish("/B", "job.a", 1);
        near.ok(step("nack", near.await("message")));
        near.ok(step("nack", near.await("message")));

        JsonNode notice = far.await("message");
        assertThat(notice.path("data"))
                .isEqualTo(watcher.await("message").path("data"))
                .isEqualTo(TestJson.parse(TestJson.text(
                        Map.of("id", id, "reason", "max-attempts", "bus", ship.path("/E"), "queue", "work"))));
        far.ok(step("nack", notice));
        Await.until(
                "the notice to be dropped",
                () -> shown(one, ship.path("/E")).path("bytes").asInt() == 0);

        ship.publish("/B", "job.a", 2);
        assertThat(next(near, 1)).containsExactly("2#1");
        assertThat(ship.feed("/E", "&pattern=bus.dropped").path("messages")).hasSize(1);
    }

    @Test
    void queuesThatShareAMessageEachKeepIt() {
        String bus = Ship.with(one, "").path("");
        Jobs.open(one, bus, "queue", "audit");
        near.ok(member(bus));
        Jobs.publish(two, bus, 7, 8);
        near.ok(step("ack", near.await("message")));

        far.ok(member(bus, "queue", "audit"));

        assertThat(next(far, 1)).containsExactly("7#1");
    }

    @Test
    void deletingAQueueEndsItsMembersAndAnnouncesEveryJob() {
        Ship ship = Ship.with(one, "");
        String bus = ship.path("");
        ship.subscribe(watcher, "", "bus.dropped");
        far.ok(member(bus, "prefetch", 1));
        List<String> ids = Jobs.publish(one, bus, 0, 2500);
        far.await("message");

        one.delete("/v1/queues?queue=work&bus=" + bus).expect(204);

        assertThat(far.await("error").path("code").asString()).isEqualTo("queue-gone");
        assertThat(dropped(watcher, 2500)).isEqualTo(each("queue-deleted", ids));
        far.ok(member(bus, "pattern", "another"));
        assertThat(figures(bus)).containsExactly(0, 0, 1);
    }

    @Test
    void aQueueFollowsItsBusAndGoesWithIt() {
        Ship first = Ship.with(one, "/B");
        Ship second = Ship.with(one, "");
        String moved = first.id("/B");
        far.ok(member(moved));
        one.post("/v1/detach", Map.of("bus", moved, "name", moved)).expect(200);
        one.post("/v1/attach", Map.of("parent", second.path(""), "child", moved))
                .expect(200);
        first.publish("", "job.a", "left behind");
        String id = second.publish("", "job.a", 1);
        JsonNode job = far.await("message");
        assertThat(describe(job)).isEqualTo("1#1");
        assertThat(job.path("bus").asString()).isEqualTo(second.path("/" + moved));

        second.subscribe(watcher, "", "bus.dropped");
        one.delete("/v1/buses/" + moved).expect(204);

        assertThat(far.await("error").path("code").asString()).isEqualTo("bus-gone");
        assertThat(dropped(watcher, 1)).containsExactly("bus-gone " + id);
    }

    @Test
    void anotherPatternAndBadOptionsAreRefusedAndLeaveTheLabelFree() {
        Ship ship = Ship.with(one, "");
        String bus = ship.path("");
        near.ok(member(bus));
        assertThat(codeOf(near, member(bus))).isEqualTo("sub-taken");
        assertThat(codeOf(far, member(bus, "pattern", ">"))).isEqualTo("queue-conflict");
        Map.of("prefetch", 0, "ackSeconds", 3601, "maxAttempts", 1001, "after", "now", "retained", true, "queue", "")
                .forEach((field, value) -> assertThat(far.request(member(bus, field, value))
                                .path("detail")
                                .asString())
                        .contains("'" + field + "'"));
        assertThat(codeOf(far, plus(ship.subscription("", ">"), "prefetch", 1))).isEqualTo("bad-request");
        far.ok(member(bus));
    }

    private List<Integer> figures(String bus) {
        JsonNode queue = shown(one, bus);
        return Stream.of("depth", "held", "members")
                .map(field -> queue.path(field).asInt())
                .toList();
    }

    private static int jobsSeenBy(TestSocket member) {
        return (int) member.texts().stream()
                .filter(text -> text.contains("\"attempt\""))
                .count();
    }

    private static String codeOf(TestSocket socket, Object frame) {
        return socket.request(frame).path("code").asString("ok");
    }
}
