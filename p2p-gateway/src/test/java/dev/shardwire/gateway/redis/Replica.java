package dev.shardwire.gateway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Claims;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.StoreAutoConfiguration;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** The part of one gateway that talks to Redis, with no sockets around it. Its calls wait for their results. */
final class Replica implements AutoCloseable {
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private int messages;

    /** @param gatewaySettings each name under {@code shardwire.gateway}, followed by its value */
    Replica(Map<String, String> redisSettings, int partitions, Object... gatewaySettings) {
        Map<String, Object> settings = new HashMap<>(redisSettings);
        settings.put("shardwire.redis.partitions", partitions);
        for (int i = 0; i < gatewaySettings.length; i += 2) {
            settings.put("shardwire.gateway." + gatewaySettings[i], gatewaySettings[i + 1]);
        }
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
        context.registerBean(
                GatewaySettings.class,
                () -> Binder.get(context.getEnvironment()).bindOrCreate("shardwire.gateway", GatewaySettings.class));
        context.registerBean(MemoryBudget.class, () -> new MemoryBudget(1 << 28, pool -> {}));
        context.registerBean(MeterRegistry.class, SimpleMeterRegistry::new);
        context.register(Layout.class, StoreAutoConfiguration.class, DataRedisAutoConfiguration.class, Drops.class);
        context.register(HostingView.class, HostedPeers.class, HostedList.class, Usage.class);
        context.register(Repeats.class, RedisClaims.class, Inboxes.class, InboxWriter.class);
        context.register(Standings.class, Bans.class, Roles.class);
        context.refresh();
        OwnRedis.await()
                .until(() -> bean(Partitions.class).all().stream()
                        .allMatch(partition -> partition.log().isLive()));
    }

    /** The first of {@code player 0}, {@code player 1} and so on that would be made in this partition. */
    static String idIn(int partition, int count) {
        return idsIn(partition, count).findFirst().orElseThrow();
    }

    static Stream<String> idsIn(int partition, int count) {
        return Stream.iterate(0, number -> number + 1)
                .map(number -> "player " + number)
                .filter(id -> new Placement(List.of(count)).candidates(id).get(0) == partition);
    }

    boolean host(String peer, String... ignored) {
        return call(() -> bean(HostedPeers.class).host(peer, ThrottleMode.DEFAULT, List.of(ignored)));
    }

    /** All at once. */
    void hostAll(List<String> peers) {
        call(() -> CompletableFuture.allOf(peers.stream()
                .map(peer -> bean(HostedPeers.class).host(peer, ThrottleMode.DEFAULT, List.of()))
                .toArray(CompletableFuture<?>[]::new)));
    }

    void remove(String peer) {
        call(() -> bean(HostedPeers.class).remove(peer));
    }

    Hosting lookUp(String peer) {
        return call(() -> bean(HostingView.class).lookUp(peer));
    }

    Optional<Hosting> known(String peer) {
        return call(() -> CompletableFuture.completedFuture(
                Optional.ofNullable(bean(HostingView.class).known(peer))));
    }

    List<String> list(String after, int count) {
        return call(() -> bean(HostedList.class).after(after, count)).keySet().stream()
                .limit(count)
                .toList();
    }

    /** Sends to an inbox. Returns {@code delivered}, or the failure's code and detail. */
    String send(String sender, String target, String text, @Nullable String key) {
        Location location = bean(HostingView.class).locationOf(lookUp(target));
        Outcome outcome = call(() -> {
            CompletableFuture<Outcome> result = new CompletableFuture<>();
            bean(InboxWriter.class).at(location).deliver(message(sender, target, text, key), result::complete);
            return result;
        });
        return outcome instanceof Outcome.Failed failed
                ? failed.refusal().code() + " " + failed.refusal().detail()
                : outcome instanceof Outcome.Delivered ? "delivered" : "not here";
    }

    /** Claims a key as for a socket. Returns whether the message is a first attempt, which then counts as written. */
    boolean write(String sender, String target, String key) {
        return call(() -> {
            PeerMessage message = message(sender, target, "to a socket", key);
            return bean(RedisClaims.class).claim(List.of(message)).thenCompose(claim -> settle(claim, message));
        });
    }

    boolean isKnownAsRepeat(String sender, String target, String key) {
        return call(() -> bean(RedisClaims.class).peek(message(sender, target, "to nobody", key)))
                .isPresent();
    }

    Inboxes.Page read(String peer, @Nullable String after) {
        return call(() -> bean(Inboxes.class).read(InboxCursor.forReading(after, peer, null), 100, () -> 1 << 20));
    }

    static List<String> textsOf(Inboxes.Page page) {
        return page.messages().stream()
                .map(message ->
                        TestJson.parse(new String(message, UTF_8)).get("data").asString())
                .toList();
    }

    void acknowledge(String peer, String upTo) {
        call(() -> bean(Inboxes.class).acknowledge(InboxCursor.forAcknowledging(upTo, peer, null)));
    }

    long gauge(String name) {
        return (long) bean(MeterRegistry.class)
                .get("shardwire.gateway." + name)
                .gauge()
                .value();
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** Throws the {@link Refusal} that the work fails with. */
    <T> T call(Supplier<CompletableFuture<T>> work) {
        return bean(StateLoop.class).call(work).block(Duration.ofSeconds(20));
    }

    @Override
    public void close() {
        context.close();
    }

    private static CompletableFuture<Boolean> settle(Claims.Claim claim, PeerMessage message) {
        Outcome verdict = claim.verdict(0);
        return claim.settle(List.of(verdict == null ? new Outcome.Delivered(message.id()) : verdict))
                .thenApply(settled -> verdict == null);
    }

    private PeerMessage message(String sender, String target, String text, @Nullable String key) {
        long now = bean(Partitions.class).first().store().nowMicros();
        return new PeerMessage(
                "message-" + ++messages,
                new Envelope(sender, target, Priority.BULK, Interface.NETWORK, key, null, Rights.PLAYER),
                1,
                Contents.of(new Structure("NOTE", RawJson.of(text)), new StructureLayer(Limits.DEFAULT)),
                new Stamp(now, now));
    }
}
