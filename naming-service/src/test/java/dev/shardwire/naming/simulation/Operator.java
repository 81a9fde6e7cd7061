package dev.shardwire.naming.simulation;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Overrides;
import java.util.List;

/** Drains servers in a {@link World}, and checks what became of that. */
final class Operator {
    private static final long UNTIL_TOLD_MS = 300;

    private final World world;

    /** The server whose drain it heard of before the first fault, until it is toggled. */
    private Client drained;

    Operator(World world) {
        this.world = world;
    }

    void drainBeforeTheFaults(Client client) {
        toggle(client, world.replicas.get(0));
        world.time.runFor(UNTIL_TOLD_MS);
        drained = client.knowsItIsDrained() ? client : null;
    }

    void toggle(Client client, ReplicaProcess process) {
        drained = client.equals(drained) ? null : drained;
        boolean drains = !client.knowsItIsDrained();
        World.send(process, draft -> Overrides.set(draft, new InstanceId(World.SERVICE, client.id), drains));
    }

    void check(List<Client> clients) {
        for (Client owner : clients) {
            world.check(
                    clients.stream().allMatch(watcher -> watcher.seesDrained(owner.id) == owner.knowsItIsDrained()),
                    () -> "an owner was not told of its override: " + owner.id);
        }
        if (clients.contains(drained) && world.punctual.contains(drained.id)) {
            world.check(drained.knowsItIsDrained(), () -> "an override was lost: " + drained.id);
        }
    }
}
