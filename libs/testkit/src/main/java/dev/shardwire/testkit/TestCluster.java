package dev.shardwire.testkit;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A real Redis Cluster on loopback: three masters with a replica each, and the slots shared out as {@code redis-cli
 * --cluster create} does. The other masters go on serving while one is away. Each node is a {@link TestRedis}, so a
 * test kills, pauses or restarts it there, and then calls {@link #awaitSettled}.
 *
 * <pre>{@code
 * TestRedis master = cluster.masterOf("{bus}");
 * master.kill();
 * cluster.awaitSettled(); // Its replica has taken over.
 * master.restart();
 * cluster.awaitSettled(); // It is the replica now.
 * }</pre>
 */
public final class TestCluster implements AutoCloseable {
    private static final int MASTERS = 3;
    private static final int SLOTS = 16_384;

    /** Short for a quick failover, and long enough that a busy machine causes none. */
    private static final Duration NODE_TIMEOUT = Duration.ofSeconds(2);

    private final List<Integer> ports = freePorts();
    private final List<Integer> busPorts = freePorts();
    private final RedisHost host;
    private final List<TestRedis> nodes = new ArrayList<>();

    private TestCluster(Function<List<Integer>, RedisHost> hostForPorts) {
        host = hostForPorts.apply(ports);
    }

    /** Starts one, with any further command-line options for every node. */
    public static TestCluster start(String... options) {
        return start(new TestCluster(RedisHost::open), options);
    }

    /** As {@link #start}, but never in a container, for those who read the CPU time of its processes. */
    public static TestCluster startAsProcesses(String... options) {
        return start(new TestCluster(ports -> new LocalRedisHost()), options);
    }

    private static TestCluster start(TestCluster cluster, String... options) {
        try {
            cluster.launchNodes(List.of(options));
            cluster.join();
            return cluster;
        } catch (RuntimeException | AssertionError e) {
            cluster.close();
            throw e;
        }
    }

    /** The Spring properties that point a service at this cluster. */
    public Map<String, String> settings() {
        var settings = new HashMap<>(nodes.get(0).settings());
        settings.keySet().removeAll(List.of("spring.data.redis.host", "spring.data.redis.port"));
        settings.put(
                "spring.data.redis.cluster.nodes",
                nodes.stream().map(TestRedis::address).collect(joining(",")));
        return settings;
    }

    /** All six, also those that are killed or paused. */
    public List<TestRedis> nodes() {
        return List.copyOf(nodes);
    }

    /** The nodes that own slots, in the order of their lowest. */
    public List<TestRedis> masters() {
        return view().masterPorts().stream().map(this::nodeAt).toList();
    }

    /** @param key a key, or only its hash tag with the braces */
    public int slotOf(String key) {
        return (int) answering().get(0).number("CLUSTER", "KEYSLOT", key);
    }

    public TestRedis masterOf(String key) {
        return masterOf(slotOf(key));
    }

    public TestRedis masterOf(int slot) {
        return nodeAt(view().masterPortOf(slot));
    }

    public TestRedis replicaOf(TestRedis master) {
        return answering().stream()
                .filter(node -> node.info("master_port").equals("" + master.port()))
                .findFirst()
                .orElseThrow(() -> new AssertionError(master + " has no replica"));
    }

    /** The master after the one that has this slot, so that repeated moves go round all three. */
    public TestRedis anotherMasterThanOf(int slot) {
        List<TestRedis> masters = nodes.stream().filter(masters()::contains).toList();
        return masters.get((masters.indexOf(masterOf(slot)) + 1) % masters.size());
    }

    /** Marks the slot as moving, and moves no key yet. */
    public SlotMove beginMove(int slot, TestRedis target) {
        return new SlotMove(this, slot, masterOf(slot), target);
    }

    /** Moves a slot with all its keys to another master. */
    public void moveSlot(int slot) {
        beginMove(slot, anotherMasterThanOf(slot)).finish();
    }

    /**
     * Promotes a master's replica behind its back, as a split network can: the old master goes on taking writes. The
     * cluster will not settle again.
     */
    public void depose(TestRedis master) {
        TestRedis replica = replicaOf(master);
        nodes.stream()
                .filter(node -> node != master)
                .forEach(node -> master.command("CLUSTER", "FORGET", node.text("CLUSTER", "MYID")));
        replica.command("CLUSTER", "FAILOVER", "TAKEOVER");
    }

    /** Waits until this master's replica holds everything written so far. */
    public void awaitReplication(TestRedis master) {
        TestRedis replica = replicaOf(master);
        long written = Long.parseLong(master.info("master_repl_offset"));
        Wait.until("the replica to catch up", () -> Long.parseLong(replica.info("slave_repl_offset")) >= written);
    }

    /**
     * Waits until the nodes that are neither killed nor paused agree on their roles, serve all slots between them, and
     * have their replicas connected.
     */
    public void awaitSettled() {
        Wait.until(
                () -> "the cluster to settle:\n" + answering().get(0).text("CLUSTER", "NODES"),
                Wait.PATIENCE.multipliedBy(2),
                this::isSettled);
    }

    /** Removes all data from a cluster that has settled. */
    public void empty() {
        masters().forEach(TestRedis::empty);
    }

    @Override
    public void close() {
        host.close();
    }

    private void launchNodes(List<String> moreOptions) {
        for (int i = 0; i < ports.size(); i++) {
            List<String> options = new ArrayList<>(List.of("--cluster-enabled", "yes"));
            options.addAll(List.of("--cluster-port", "" + busPorts.get(i)));
            options.addAll(List.of("--cluster-node-timeout", "" + NODE_TIMEOUT.toMillis()));
            options.addAll(List.of("--cluster-require-full-coverage", "no"));
            // Every replica may take over, stays with its master, and gets its first copy without delay.
            options.addAll(List.of("--cluster-replica-validity-factor", "0"));
            options.addAll(List.of("--cluster-allow-replica-migration", "no"));
            options.addAll(List.of("--repl-diskless-sync", "no"));
            options.addAll(moreOptions);
            nodes.add(new TestRedis(host, ports.get(i), options));
        }
    }

    private void join() {
        for (int i = 0; i < nodes.size(); i++) {
            TestRedis node = nodes.get(i);
            node.command("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
            if (i < MASTERS) {
                node.command("CLUSTER", "ADDSLOTSRANGE", firstSlot(i), firstSlot(i + 1) - 1);
            }
            // Each meets all before it, which is quicker than gossip.
            for (int earlier = 0; earlier < i; earlier++) {
                node.command("CLUSTER", "MEET", Ports.HOST, ports.get(earlier), busPorts.get(earlier));
            }
        }
        for (int i = 0; i < MASTERS; i++) {
            String masterId = nodes.get(i).text("CLUSTER", "MYID");
            TestRedis replica = nodes.get(MASTERS + i);
            Wait.until(
                    "the nodes to meet", () -> replica.text("CLUSTER", "NODES").contains(masterId));
            replica.command("CLUSTER", "REPLICATE", masterId);
        }
        awaitSettled();
    }

    private boolean isSettled() {
        List<TestRedis> answering = answering();
        return answering.stream().map(ClusterView::of).distinct().count() == 1
                && answering.containsAll(masters())
                && answering.stream()
                        .allMatch(node -> node.text("CLUSTER", "INFO").contains("cluster_state:ok")
                                && !node.info("master_link_status").equals("down"));
    }

    private ClusterView view() {
        return ClusterView.of(answering().get(0));
    }

    private List<TestRedis> answering() {
        return nodes.stream().filter(TestRedis::answers).toList();
    }

    private TestRedis nodeAt(int port) {
        return nodes.get(ports.indexOf(port));
    }

    private static int firstSlot(int master) {
        return Math.round((float) master * SLOTS / MASTERS);
    }

    private static List<Integer> freePorts() {
        return Stream.generate(Ports::free).limit(2 * MASTERS).toList();
    }
}
