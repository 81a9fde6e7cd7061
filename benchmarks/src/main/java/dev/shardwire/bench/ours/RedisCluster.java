package dev.shardwire.bench.ours;

import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A fresh cluster of three masters with a replica each, and the shipped settings. */
public final class RedisCluster implements RedisServers {
    /** How the name of a master's process starts. */
    public static final String MASTER = "master-";

    private final TestCluster cluster = TestCluster.startAsProcesses(options());
    private final List<TestRedis> masters = cluster.masters();

    @Override
    public Map<String, String> settings() {
        return cluster.settings();
    }

    @Override
    public Map<String, Long> pids() {
        if (!cluster.masters().equals(masters)) {
            throw new IllegalStateException("The cluster has failed over");
        }
        Map<String, Long> pids = new LinkedHashMap<>();
        for (int i = 0; i < masters.size(); i++) {
            pids.put(MASTER + (i + 1), pidOf(masters.get(i)));
            pids.put("replica-" + (i + 1), pidOf(cluster.replicaOf(masters.get(i))));
        }
        return pids;
    }

    @Override
    public void close() {
        cluster.close();
    }

    private static String[] options() {
        List<String> options = new ArrayList<>(Shipped.read().redisCommand());
        options.remove("redis-server");
        // Redis's own default. Under full load, the tests' short timeout would take a busy master for dead.
        options.addAll(List.of("--cluster-node-timeout", "15000"));
        return options.toArray(String[]::new);
    }

    private static long pidOf(TestRedis node) {
        return Long.parseLong(node.info("process_id"));
    }
}
