package dev.shardwire.bus.placement;

import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.wire.BusPath;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Takes each change of the topology to its partition, and chooses one for a new world. Use it on the state loop. */
@Component
public final class Editor {
    private final Replicas replicas;
    private final Locator locator;

    /** The worlds whose first root is under way, so that a burst of new worlds is spread too. */
    private final Map<String, Replica> newWorlds = new HashMap<>();

    Editor(Replicas replicas, Locator locator) {
        this.replicas = replicas;
        this.locator = locator;
    }

    /** @param edit commits in the partition of these buses, and may run several times */
    public <T> CompletableFuture<T> edit(List<BusRef> refs, Grant grant, Function<Replica, CompletableFuture<T>> edit) {
        return locator.run(
                refs,
                grant,
                replica -> new RootContest(replicas)
                        .run(
                                replica,
                                () -> edit.apply(replica),
                                root -> CompletableFuture.failedFuture(TopologyEdit.nameTaken(root.path()))));
    }

    /**
     * @param world for the root, if that is new
     * @param creation commits in the partition of the root, or else of the world, and may run several times
     */
    public <T> CompletableFuture<T> create(
            BusPath path, String world, Function<Replica, CompletableFuture<T>> creation) {
        return create(path.root(), world, creation, new RootContest(replicas));
    }

    /** @param edit commits in the partition of the world, which may be new, and may run several times */
    public <T> CompletableFuture<T> editWorld(
            String world, Set<BusPath> roots, Function<Replica, CompletableFuture<T>> edit) {
        return editWorld(world, roots, edit, new RootContest(replicas));
    }

    private <T> CompletableFuture<T> editWorld(
            String world, Set<BusPath> roots, Function<Replica, CompletableFuture<T>> edit, RootContest contest) {
        return locator.survey().thenCompose(survey -> {
            Replica known = Survey.firstWith(forest -> forest.hasWorld(world), survey.reached());
            if (known == null) {
                survey.requireComplete();
            }
            Replica replica = known != null ? known : newWorlds.computeIfAbsent(world, first -> emptiest());
            return CompletableFuture.completedFuture(replica)
                    .thenAccept(its -> refuseRootsElsewhere(roots, its, survey))
                    .thenCompose(free -> contest.run(
                            replica, () -> edit.apply(replica), taken -> editWorld(world, roots, edit, contest)))
                    .whenComplete((result, failure) -> newWorlds.remove(world, replica));
        });
    }

    private static void refuseRootsElsewhere(Set<BusPath> roots, Replica own, Survey survey) {
        for (Replica other : survey.reached()) {
            for (BusPath root : other.equals(own) ? Set.<BusPath>of() : roots) {
                Bus taken = other.state().forest().at(root);
                if (taken != null) {
                    throw TopologyEdit.rootInAnotherWorld(root, taken.world());
                }
            }
        }
    }

    private <T> CompletableFuture<T> create(
            BusPath root, String world, Function<Replica, CompletableFuture<T>> creation, RootContest contest) {
        Replica ofRoot = Survey.firstWith(forest -> forest.at(root) != null, replicas.all());
        Replica known = ofRoot != null ? ofRoot : Survey.firstWith(forest -> forest.hasWorld(world), replicas.all());
        Replica replica = known != null ? known : newWorlds.computeIfAbsent(world, first -> emptiest());
        // By the time that a root turns out to be taken, this router has heard where it is.
        return contest.run(replica, () -> creation.apply(replica), taken -> create(root, world, creation, contest))
                .whenComplete((result, failure) -> newWorlds.remove(world, replica));
    }

    /** The partition with the fewest worlds. */
    private Replica emptiest() {
        int[] worlds = new int[replicas.all().size()];
        replicas.all()
                .forEach(replica ->
                        worlds[replica.number()] = replica.state().forest().worldCount());
        newWorlds.values().forEach(replica -> worlds[replica.number()]++);
        return Collections.min(replicas.all(), Comparator.comparingInt(replica -> worlds[replica.number()]));
    }
}
