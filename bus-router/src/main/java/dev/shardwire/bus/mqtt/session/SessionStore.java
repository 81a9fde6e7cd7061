package dev.shardwire.bus.mqtt.session;

import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.redis.RedisQueues;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** This router's way to the MQTT sessions of one partition. On the state loop. */
public final class SessionStore {
    static final Duration TICK = Duration.ofMillis(250);

    /** After so long without a word from a router, the others end its connections and publish their wills. */
    private static final Duration LEASE = Duration.ofSeconds(5);

    private static final int REQUESTS_A_CALL = 1000;

    /** The reply to an opening may hold all of a session's filters. */
    private static final int OPENING_BYTES = 4096;

    private static final Script SESSIONS = Script.freeing(
            Script.QUOTA,
            RedisQueues.JOBS,
            "bus/redis/session-room.lua",
            "bus/redis/session-life.lua",
            "bus/redis/session-holder.lua",
            "bus/redis/sessions.lua");

    /** @param expiresAtMillis null while it is connected */
    public record Listed(
            SessionName name,
            boolean isConnected,
            boolean isPersistent,
            @Nullable Long expiresAtMillis) {}

    public record Listing(List<Listed> sessions, long total) {}

    private record Request(String name, List<Object> arguments, CompletableFuture<Reply> reply) {
        int bytes() {
            int bytes = name.equals("open") ? OPENING_BYTES : 0;
            for (Object argument : arguments) {
                bytes += argument instanceof byte[] array
                        ? array.length
                        : argument instanceof String text ? text.length() : 0;
            }
            return bytes;
        }
    }

    final Wills wills;
    final StateLoop loop;
    private final Partition partition;
    private final long maxBytes;
    private final Batcher<Request> requests;
    private final String router = newToken();
    private final Map<String, StoredSession> byToken = new HashMap<>();
    private @Nullable Epoch epoch;
    private long renewedAtMs;
    private boolean isRenewing;
    private boolean isSweeping;

    SessionStore(Partition partition, Replica replica, StateLoop loop, long maxBytes, Drops drops) {
        this.partition = partition;
        this.loop = loop;
        this.maxBytes = maxBytes;
        wills = new Wills(this, replica, drops);
        requests = new Batcher<>(loop, REQUESTS_A_CALL, 256 * 1024, Request::bytes, this::send);
    }

    public CompletableFuture<Listing> list(String busId, int limit) {
        return ask("list", SessionName.start(busId, null), limit)
                .thenApply(reply -> new Listing(
                        reply.list().stream()
                                .skip(1)
                                .map(one -> new Listed(
                                        SessionName.parse(one.get(0).text()),
                                        one.get(1).number() == 1,
                                        one.get(2).number() == 1,
                                        one.get(3).isNil() ? null : one.get(3).number()))
                                .toList(),
                        reply.get(0).number()));
    }

    /** Ends the sessions of all subjects with this client id. */
    public CompletableFuture<?> finish(String busId, String clientId) {
        return ask("finish", SessionName.start(busId, clientId));
    }

    static String newToken() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    /** Requests are carried out and answered in order. {@code sessions.lua} says what there is to ask. */
    CompletableFuture<Reply> ask(String name, Object... arguments) {
        var request = new Request(name, List.of(arguments), new CompletableFuture<>());
        try {
            requests.add(request);
        } catch (Refusal tooMany) {
            request.reply.completeExceptionally(tooMany);
        }
        return request.reply;
    }

    /** The epoch of the latest answer. */
    @Nullable
    Epoch epoch() {
        return epoch;
    }

    /** It is told if it loses its session, until it is {@linkplain #forget forgotten}. */
    void watch(String token, StoredSession session) {
        if (byToken.isEmpty()) {
            renewedAtMs = ServiceClock.nowMs();
        }
        byToken.put(token, session);
    }

    void forget(String token) {
        byToken.remove(token);
    }

    void tick() {
        if (!byToken.isEmpty() && ServiceClock.nowMs() - renewedAtMs > LEASE.toMillis()) {
            var why = new MqttRefusal(
                    Reason.SERVER_BUSY,
                    "This router has been without Redis for " + LEASE.toSeconds() + " s. Connect again.");
            List.copyOf(byToken.values()).forEach(session -> session.lose(why));
        }
        if (!isRenewing && !byToken.isEmpty()) {
            isRenewing = true;
            ask("renew").whenComplete((done, failure) -> isRenewing = false);
        }
        if (!isSweeping && partition.store().used("mqtt-chores") > 0) {
            isSweeping = true;
            sweep().whenComplete((done, failure) -> isSweeping = false);
        }
    }

    /** Ends what has expired, and the connections of routers that have died. What fails stays due. */
    private CompletableFuture<Boolean> sweep() {
        return ask("sweep")
                .thenCompose(due -> due.isNil()
                        ? CompletableFuture.completedFuture(true)
                        : Futures.all(due.list().stream()
                                        .map(will -> wills.publish(will).thenApply(done -> true)))
                                .thenCompose(done -> sweep()));
    }

    private CompletableFuture<?> send(List<Request> batch) {
        Set<String> owners = batch.stream()
                .filter(request -> request.name.equals("open") || request.name.equals("subscribe"))
                .map(request ->
                        SessionName.parse((String) request.arguments.get(0)).subject())
                .collect(Collectors.toSet());
        List<Object> arguments = new ArrayList<>(List.of(
                router, LEASE.toMillis(), maxBytes, Json.bytes(partition.usedElsewhere(List.of("mqtt"), owners))));
        for (Request request : batch) {
            Collections.addAll(arguments, request.name, request.arguments.size());
            arguments.addAll(request.arguments);
        }
        long askedMs = ServiceClock.nowMs();
        return partition.store().run(SESSIONS, arguments).whenComplete((result, failure) -> {
            if (failure != null) {
                batch.forEach(request -> request.reply.completeExceptionally(Futures.causeOf(failure)));
                return;
            }
            renewedAtMs = Math.max(renewedAtMs, askedMs);
            tellLosers(result);
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).reply.complete(result.reply().get(i + 1));
            }
        });
    }

    private void tellLosers(Result result) {
        if (!result.position().epoch().equals(epoch)) {
            epoch = result.position().epoch();
            List.copyOf(byToken.values()).stream()
                    .filter(StoredSession::isOpen)
                    .forEach(session -> session.lose(StoredSession.missed()));
        }
        result.reply().get(0).forEachField((token, why) -> {
            StoredSession session = byToken.get(token);
            if (session != null) {
                session.lose(
                        why.text().equals("taken-over")
                                ? new MqttRefusal(
                                        Reason.SESSION_TAKEN_OVER,
                                        "Another connection has the same client id. Give each its own.")
                                : StoredSession.ended());
            }
        });
    }
}
