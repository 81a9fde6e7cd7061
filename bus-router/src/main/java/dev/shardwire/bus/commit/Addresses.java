package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Resolves each address of one {@link PublishPlan} once, and counts the paths and jobs that its messages bring with them. */
final class Addresses {
    /** A short id can stand for a long path, which the entry and every delivery then spell out. */
    private static final int MAX_PATH_CHARS = 4 << 20;

    private final State state;
    private final Write write;
    private final Map<Publish.Address, Target> targets = new HashMap<>();
    private @Nullable Target lastTarget;
    private long pathChars;
    private long jobs;

    /**
     * @param queues how many a real message would reach
     * @param isHistory whether a real message is kept as part of a group's history
     */
    record Target(
            Publish.Address address,
            Bus sender,
            Bus top,
            Envelope real,
            int queues,
            boolean isHistory,
            boolean sizesData) {
        boolean keeps(Publish publish) {
            return publish.retain() > 0 || (isHistory && publish.size() == 0 && !publish.clears());
        }

        Reach reach() {
            return address.within() == null && Route.climbsToRoot(address.topic())
                    ? Reach.WHOLE_TREE
                    : new Reach(top.id());
        }
    }

    Addresses(State state, Write write) {
        this.state = state;
        this.write = write;
    }

    /** See {@link Committer#treatsAlike}. Only their address may be refused, and what each repeats must fit one entry. */
    static boolean treatsAlike(State state, Publish publish, int count) {
        String topic = publish.address().topic();
        Bus sender = state.forest().find(publish.address().bus());
        if (sender == null
                || !publish.isPlain()
                || topic.equals(Topics.GROUP)
                || state.forest().sizesDataOn(sender)) {
            return false;
        }
        var widest = new Envelope(
                topic, sender.path(), 0, new Audience.Subtree(sender.root().path()));
        long charsEach =
                (long) sender.path().text().length() + publish.headers().length();
        return count * charsEach <= Committer.BATCH_BYTES
                && count * state.queues().matching(widest).size() <= Queueing.ENTRY_JOBS;
    }

    static void requireFewJobs(long count) {
        if (count > Queueing.MAX_JOBS) {
            throw Refusal.tooLarge("These messages would make more than " + Queueing.MAX_JOBS
                    + " jobs in the queues that they reach. Send fewer at a time.");
        }
    }

    Target target(Publish.Address address, Grant grant) {
        Target target = lastTarget != null && lastTarget.address.equals(address) ? lastTarget : targets.get(address);
        if (target == null) {
            target = find(address, grant);
            targets.put(address, target);
            pathChars += target.top.path().text().length();
        }
        grant.require("bus", target.sender.path());
        lastTarget = target;
        return target;
    }

    void count(Target target, long messages) {
        jobs += messages * target.queues;
        pathChars += messages * target.sender.path().text().length();
        if (pathChars > MAX_PATH_CHARS) {
            throw Refusal.tooLarge(
                    "With the paths of their buses, these messages are too large. Send fewer at a time.");
        }
    }

    long jobs() {
        return jobs;
    }

    boolean fillAnEntry() {
        return pathChars > Committer.BATCH_BYTES || jobs >= Queueing.ENTRY_JOBS;
    }

    private Target find(Publish.Address address, Grant grant) {
        try {
            Forest forest = state.forest();
            Bus sender = forest.require(address.bus(), grant);
            BusRef within = address.within();
            Bus top = within == null
                    ? Route.defaultTop(sender, address.topic())
                    : Route.top(sender, within, forest, grant);
            Envelope real = new Envelope(address.topic(), sender.path(), 0, new Audience.Subtree(top.path()));
            boolean isHistory =
                    address.topic().equals(Topics.GROUP) && new Retaining(state.retained(), write).hasHistory(sender);
            return new Target(
                    address,
                    sender,
                    top,
                    real,
                    state.queues().matching(real).size(),
                    isHistory,
                    forest.sizesDataOn(sender));
        } catch (Refusal refusal) {
            // The bus may be one that another replica has just created.
            write.reliesOn().add(ChangeKind.SHAPED);
            throw refusal;
        }
    }
}
