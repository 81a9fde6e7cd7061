package dev.shardwire.bus.redis;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.delivery.SubscriptionLimit;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.memory.Pool;

/**
 * What the replicas of all partitions have in common.
 *
 * @param writes for the writes that have not been answered
 * @param unwritten for the messages that sockets and feeds have yet to write
 * @param replayedData for the data of landed messages that readers are catching up on
 * @param retainedReads for the retained values that are being read
 * @param heldJobs for what is known of the jobs that members hold
 */
record Shared(
        StateLoop loop,
        BusSettings settings,
        int partitions,
        Pool writes,
        Pool unwritten,
        Pool replayedData,
        Pool retainedReads,
        Pool heldJobs,
        SubscriptionLimit subscriptions,
        Relay.Common relays,
        Drops drops,
        BusMeters meters,
        QueueMeters queueMeters) {}
