package dev.shardwire.gateway;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Intake;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.Queues;
import dev.shardwire.gateway.delivery.RecentTransfers;
import dev.shardwire.gateway.delivery.Senders;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.routing.DeliveryMeters;
import dev.shardwire.gateway.routing.NamingEntries;
import dev.shardwire.gateway.routing.Routes;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.ServiceToken;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.memory.MemoryBudget;
import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Wires in the libraries. They all run on the state loop, so the gateway's state needs no locks. */
@Configuration(proxyBeanMethods = false)
@OpenAPIDefinition(
        info = @Info(title = "Shardwire p2p-gateway", version = "1", description = """
                Peers send each other values under a prefix, in throttled packets. Try the calls from top to bottom: \
                they host a peer, send it a value, and read and acknowledge its inbox. \
                        Calls and kicks need a connected peer, and groups a bus. \
                The sockets are described in [AsyncAPI](../v3/asyncapi.json)."""),
        tags = {
            @Tag(name = "Hosting", description = "Peers with an inbox"),
            @Tag(name = "Messages", description = "Sending and calling as a peer"),
            @Tag(name = "Inbox", description = "Reading removes nothing; acknowledging does"),
            @Tag(name = "Groups", description = "Members and history, for servers"),
            @Tag(name = "Bans", description = "Removing players"),
            @Tag(name = "Inspection", description = "Who is there, and a value at each layer"),
            @Tag(name = "Removal", description = "The end of a hosted peer, or of a ban")
        })
class GatewayConfiguration {
    private static final Duration FORGET_IDLE_EVERY = Duration.ofSeconds(10);

    @Bean
    NamingClient namingClient(Addresses addresses, ServiceToken token, StateLoop loop) {
        return NamingClient.to(addresses.namingUrls())
                .watch(Services.P2P_GATEWAY, Services.P2P_PEER, Services.BUS_ROUTER)
                .token(token)
                .loop(loop.eventLoop())
                .callbacksOnLoop()
                .waitOutRefusals()
                .start();
    }

    @Bean
    BusClient busClient(NamingClient naming, ServiceToken token, Limits limits) {
        return BusClient.discover(naming)
                .token(token)
                .loop(naming.loop())
                .callbacksOnLoop()
                .waitOutRefusals()
                .publishTimeout(Duration.ofMillis(1_800))
                .maxMessageBytes(limits.maxMessageBytes())
                .start();
    }

    @Bean
    Pools pools(MemoryBudget budget, GatewaySettings settings, LimitSettings limits) {
        // Well short of closing its socket, or any sender could have a player on a slow link disconnected.
        long maxPeerBytes = limits.maxUnsentSize().toBytes() / 2;
        return new Pools(
                budget.pool("queued", settings.throttle().maxTotalSize().toBytes()),
                budget.pool("routing", settings.maxRoutingSize().toBytes()),
                budget.pool("forwarding", settings.maxForwardingSize().toBytes()),
                budget.pool("unwritten", settings.maxUnwrittenSize().toBytes(), maxPeerBytes),
                budget.pool("bags", settings.bags().maxTotalSize().toBytes()));
    }

    @Bean
    StampClock stampClock(Partitions partitions) {
        return new StampClock(partitions.first().store()::nowMicros);
    }

    @Bean
    Intake intake(GatewaySettings settings, StateLoop loop) {
        var throttle = settings.throttle();
        Intake intake = new Intake(throttle.rate(), throttle.maxQueuedSize().toBytes(), System::nanoTime);
        loop.every(FORGET_IDLE_EVERY, intake::forgetIdle);
        return intake;
    }

    @Bean
    Senders senders(GatewaySettings settings, StampClock stamps, StateLoop loop) {
        Senders senders = new Senders(settings.throttle().groupRate(), System::nanoTime, stamps);
        loop.every(FORGET_IDLE_EVERY, senders::forgetIdle);
        return senders;
    }

    @Bean
    Queues queues(GatewaySettings settings, Pools pools) {
        return new Queues(pools.queued(), settings.throttle().maxQueuedSize().toBytes(), System::nanoTime);
    }

    @Bean
    Dispatcher dispatcher(
            NamingEntries entries,
            Senders senders,
            Queues queues,
            Routes routes,
            Pools pools,
            DeliveryMeters meters,
            GatewaySettings settings) {
        var repeatable = new RecentTransfers(Dispatcher.KEY_MEMORY, settings.maxRemembered(), System::nanoTime);
        return new Dispatcher(entries.gatewayId(), senders, queues, repeatable, routes, pools.routing(), meters);
    }

    @Bean
    StructureLayer structureLayer(Limits limits) {
        return new StructureLayer(limits);
    }
}
