package dev.shardwire.system.operations;

import static java.util.Objects.requireNonNull;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.deploy.Dev;
import dev.shardwire.system.operations.ClusterLoad.Lane;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.SlotMove;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The whole suite on a Redis Cluster, with no setting but its nodes. */
class ClusterIT {
    @AutoClose
    private static final TestCluster cluster = TestCluster.start();

    @AutoClose
    private static final Suite suite = Suite.on(cluster, 1, 2, 2);

    @BeforeAll
    static void start() {
        suite.start().awaitRegistered();
    }

    @BeforeEach
    void awaitAllPartitions() {
        cluster.awaitSettled();
        suite.each(Service::awaitHealthy);
    }

    @AfterEach
    void noScriptFailed() {
        suite.each(service -> assertThat(service.log()).doesNotContain(" ERROR ", "\tat "));
    }

    @Test
    void theDemoPasses() {
        Map<String, String> ports = Map.of(
                "NAMING_PORT", "" + suite.naming(0).port(),
                "BUS_PORT", "" + suite.bus(0).port(),
                "GATEWAY_PORT", "" + suite.gateway(0).port());

        assertThat(Child.run("demo", Dev.command(ports, "demo"))).contains("Every result was as it should be.");
    }

    @Test
    void slotsMoveUnderLoadWithNoCommitTorn() throws Exception {
        underLoad("moving", load -> {
            for (Lane lane : load.lanes) {
                var outage = new Outage(load, lane::equals);
                int slot = cluster.slotOf(lane.prefix());
                // Every commit writes to the log, and none declares it.
                SlotMove move = cluster.beginMove(slot, cluster.anotherMasterThanOf(slot))
                        .migrate(List.of(lane.prefix() + "log"));
                outage.awaitRefusalsWhileTheRestGoesOn();

                move.finish();

                outage.awaitEnd();
                assertLogIsWhole(move.target(), lane.prefix());
            }
        });
    }

    @Test
    void eachMasterIsKilledUnderLoadWhileTheOthersServe() throws Exception {
        underLoad("killing", load -> {
            for (TestRedis master : cluster.masters()) {
                var outage = new Outage(load, lane -> cluster.masterOf(lane.prefix()) == master);
                TestRedis replica = cluster.replicaOf(master);
                // The outage lasts until the rest has been seen to go on, however slow this machine is.
                replica.command("CONFIG", "SET", "cluster-replica-no-failover", "yes");
                master.kill();
                load.traffic.until(
                        "the cluster to notice",
                        () -> replica.text("CLUSTER", "NODES").contains("master,fail "));
                outage.awaitRefusalsWhileTheRestGoesOn();

                replica.command("CONFIG", "SET", "cluster-replica-no-failover", "no");

                outage.awaitEnd();
                master.restart();
                awaitAllPartitions();
            }
        });
    }

    /** Afterwards, whatever was acknowledged must have arrived once and in order, or be covered by a gap. */
    private static void underLoad(String name, Consumer<ClusterLoad> faults) throws Exception {
        try (var load = new ClusterLoad(cluster, suite, name)) {
            load.start();
            load.traffic.brisklyDuring(() -> {
                load.traffic.awaitProgress();
                faults.accept(load);
            });
            load.traffic.stopSendingAndVerify();
        }
    }

    /** A commit counts its entry before it appends it, so one that was cut off leaves a number out. */
    private static void assertLogIsWhole(TestRedis master, String prefix) {
        String check = """
                local entries = redis.call('XRANGE', KEYS[1], '-', '+')
                local oldest = tonumber(string.match(entries[1][1], '%d+'))
                return redis.call('HGET', KEYS[2], 'head') - oldest + 1 - #entries
                """;
        assertThat(master.number("EVAL", check, 2, prefix + "log", prefix + "meta"))
                .as("entries missing from " + prefix + "log")
                .isZero();
    }

    /** What some lanes must go through from now on, and the others must not notice. */
    private static final class Outage {
        private record Troubles(int refusals, int gaps) {
            Troubles(Flow flow) {
                this(flow.repeatCount(), flow.gapCount());
            }
        }

        private final Traffic traffic;
        private final List<Lane> hit;
        private final List<Flow> spared = new ArrayList<>();
        private final Map<Flow, Troubles> before;

        Outage(ClusterLoad load, Predicate<Lane> isHit) {
            traffic = load.traffic;
            hit = load.lanes.stream().filter(isHit).toList();
            spared.add(load.betweenPlayers);
            load.lanes.stream().filter(lane -> !hit.contains(lane)).forEach(lane -> spared.addAll(lane.flows()));
            before = traffic.flows().stream().collect(toMap(identity(), Troubles::new));
        }

        void awaitRefusalsWhileTheRestGoesOn() {
            for (Lane lane : hit) {
                Flow flow = lane.overRest();
                traffic.until(
                        flow.name() + " to get 503",
                        () -> flow.repeatCount() > before(flow).refusals());
            }
            awaitArrivals(spared);
        }

        void awaitEnd() {
            List<Flow> resumed =
                    hit.stream().flatMap(lane -> lane.flows().stream()).toList();
            resumed.forEach(flow -> traffic.until(
                    flow.name() + " to get a gap",
                    () -> flow.gapCount() > before(flow).gaps()));
            awaitArrivals(resumed);
            spared.forEach(
                    flow -> assertThat(new Troubles(flow)).as(flow.name()).isEqualTo(before(flow)));
        }

        /** Of messages that have not been sent yet. */
        private void awaitArrivals(List<Flow> flows) {
            flows.stream()
                    .collect(toMap(identity(), flow -> flow.acknowledgedCount() + 2))
                    .forEach((flow, goal) ->
                            traffic.until(flow.name() + " to move on", () -> flow.lastReceived() >= goal));
        }

        private Troubles before(Flow flow) {
            return requireNonNull(before.get(flow));
        }
    }
}
