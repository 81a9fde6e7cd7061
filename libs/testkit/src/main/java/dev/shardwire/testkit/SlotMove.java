package dev.shardwire.testkit;

import java.util.ArrayList;
import java.util.List;

/** A slot on its way to another master, by the steps that {@code redis-cli --cluster reshard} takes. */
public final class SlotMove {
    private static final int KEYS_AT_ONCE = 100;

    private final TestCluster cluster;
    private final int slot;
    private final TestRedis source;
    private final TestRedis target;

    SlotMove(TestCluster cluster, int slot, TestRedis source, TestRedis target) {
        this.cluster = cluster;
        this.slot = slot;
        this.source = source;
        this.target = target;
        target.command("CLUSTER", "SETSLOT", slot, "IMPORTING", source.text("CLUSTER", "MYID"));
        source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", target.text("CLUSTER", "MYID"));
    }

    public TestRedis source() {
        return source;
    }

    public TestRedis target() {
        return target;
    }

    /** Up to 100 of the keys that have not moved yet. */
    public List<String> keysLeft() {
        return source.list("CLUSTER", "GETKEYSINSLOT", slot, KEYS_AT_ONCE);
    }

    /** Moves these keys with one {@code MIGRATE}. */
    public SlotMove migrate(List<String> keys) {
        List<Object> command =
                new ArrayList<>(List.of("MIGRATE", target.host(), target.port(), "", 0, Wait.PATIENCE.toMillis()));
        if (target.password() != null) {
            command.addAll(List.of("AUTH", target.password()));
        }
        command.add("KEYS");
        command.addAll(keys);
        source.command(command.toArray());
        return this;
    }

    /** Moves the keys that are left, hands the slot over, and waits until every node knows. */
    public void finish() {
        for (List<String> keys = keysLeft(); !keys.isEmpty(); keys = keysLeft()) {
            migrate(keys);
        }
        String targetId = target.text("CLUSTER", "MYID");
        target.command("CLUSTER", "SETSLOT", slot, "NODE", targetId);
        source.command("CLUSTER", "SETSLOT", slot, "NODE", targetId);
        cluster.awaitSettled();
    }
}
