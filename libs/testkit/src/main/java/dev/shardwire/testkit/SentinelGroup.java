package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/** A primary, a replica and a Sentinel that fails over only when the test says so. */
public final class SentinelGroup implements AutoCloseable {
    public static final String NAME = "shardwire";

    private final int sentinelPort = Ports.free();
    private final RedisHost host;
    private TestRedis primary;
    private TestRedis replica;

    private SentinelGroup() {
        int first = Ports.free();
        int second = Ports.free();
        host = RedisHost.open(List.of(first, second, sentinelPort));
        List<String> options = List.of("--repl-diskless-sync", "no");
        primary = new TestRedis(host, first, options);
        replica = new TestRedis(host, second, options);
    }

    public static SentinelGroup start() {
        var group = new SentinelGroup();
        group.replica.command("REPLICAOF", Ports.HOST, group.primary.port());
        group.awaitReplication();
        group.startSentinel();
        return group;
    }

    public TestRedis primary() {
        return primary;
    }

    public TestRedis replica() {
        return replica;
    }

    public int sentinelPort() {
        return sentinelPort;
    }

    /** The Spring properties that point a service at this group. */
    public Map<String, String> settings() {
        return Map.of(
                "spring.data.redis.sentinel.master",
                NAME,
                "spring.data.redis.sentinel.nodes",
                Ports.HOST + ":" + sentinelPort);
    }

    /** Waits until the replica holds everything written so far. */
    public void awaitReplication() {
        Wait.until(
                "the replica to connect",
                () -> replica.info("master_link_status").equals("up"));
        long written = Long.parseLong(primary.info("master_repl_offset"));
        Wait.until("the replica to catch up", () -> Long.parseLong(replica.info("slave_repl_offset")) >= written);
    }

    /** Lets the replica catch up and then cuts it off: the next {@link #failover} loses every later write. */
    public void stopReplication() {
        awaitReplication();
        replica.command("CONFIG", "SET", "masterauth", "refused");
        replica.command("CLIENT", "KILL", "TYPE", "master");
    }

    /** Kills the primary, has Sentinel promote the replica, and brings the old primary back as the new replica. */
    public void failover() {
        TestRedis demoted = primary;
        demoted.kill();
        Wait.until("Sentinel to begin the failover", this::beginFailover);
        primary = replica;
        replica = demoted;
        Wait.until("Sentinel to name the new primary", () -> {
            List<?> state = (List<?>) Resp.call(sentinelPort, null, "SENTINEL", "MASTER", NAME);
            return state != null && ("" + primary.port()).equals(state.get(state.indexOf("port") + 1));
        });
        primary.command("CONFIG", "SET", "masterauth", "");
        replica.launch("--replicaof", Ports.HOST, "" + primary.port());
        awaitReplication();
    }

    /** Promotes the replica behind the primary's back, as a partition does: the old primary goes on taking writes. */
    public void depose() {
        replica.command("REPLICAOF", "NO", "ONE");
        Resp.call(sentinelPort, null, "SENTINEL", "REMOVE", NAME);
        Resp.call(sentinelPort, null, "SENTINEL", "MONITOR", NAME, Ports.HOST, "" + replica.port(), "1");
    }

    @Override
    public void close() {
        host.close();
    }

    private void startSentinel() {
        String settings = """
                port %d
                sentinel monitor %s %s %d 1
                sentinel down-after-milliseconds %2$s 600000
                """.formatted(sentinelPort, NAME, Ports.HOST, primary.port());
        host.write("sentinel.conf", settings.getBytes(UTF_8));
        host.launch(sentinelPort, List.of("sentinel.conf", "--sentinel"));
        Wait.until("Sentinel to start", () -> "PONG".equals(Resp.call(sentinelPort, null, "PING")));
    }

    private boolean beginFailover() {
        try {
            return "OK".equals(Resp.call(sentinelPort, null, "SENTINEL", "FAILOVER", NAME));
        } catch (TestRedis.ErrorReply replicaNotSeenYet) {
            return false;
        }
    }
}
