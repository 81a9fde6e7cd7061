package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.access.Orders;
import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.group.Groups;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.redis.Inboxes;
import dev.shardwire.gateway.routing.HostedSending;
import dev.shardwire.gateway.routing.Sending;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Limits;
import org.springframework.stereotype.Component;

/** What all sessions share, so that each of many thousands holds one reference to it. */
@Component
record SessionParts(
        StateLoop loop,
        Limits limits,
        GatewaySettings settings,
        PeerAccess access,
        Orders orders,
        StructureLayer structures,
        Connections connections,
        Pools pools,
        OpenBags openBags,
        Sending sending,
        HostedSending hostedSending,
        HostedPeers hosted,
        Inboxes inboxes,
        StampClock clock,
        Groups groups,
        Drops drops) {}
