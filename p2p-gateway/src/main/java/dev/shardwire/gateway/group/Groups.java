package dev.shardwire.gateway.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Message;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** One subscription for each bus that any socket here is in. Use it on the state loop. */
@Component
public final class Groups {
    static final String TOPIC = "p2p.group";

    private static final int ROUTER_DEADLINE_MILLIS = 1_900;
    private static final String MALFORMED = "malformed";

    /** @param path that its bus has now */
    record Found(Group group, BusPath path) {}

    /** By the bus's id: a path may come to name another bus while the first still has members. */
    private final Map<String, Group> byBusId = new HashMap<>();

    private final BusClient router;
    private final Limits limits;
    private final Drops drops;

    Groups(BusClient router, Limits limits, Drops drops, MeterRegistry meters) {
        this.router = router;
        this.limits = limits;
        this.drops = drops;
        drops.expect(MALFORMED);
        meters.gaugeMapSize("shardwire.gateway.groups", List.of(), byBusId);
    }

    public static Refusal noSuchBus(String field, String path) {
        return Refusal.notFound("'%s' names no bus: %s. Create it on the bus router, with POST /v1/buses."
                .formatted(field, Refusal.quote(path)));
    }

    /** The id of the bus that has this path now. */
    public CompletableFuture<String> idOf(String field, BusPath path) {
        return find(path.text())
                .thenApply(found -> {
                    found.group.closeIfEmpty();
                    return found.group.busId();
                })
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        Futures.hasCode(failure, "not-found") ? noSuchBus(field, path.text()) : failure));
    }

    /** @param count 0 to keep none */
    public CompletableFuture<Void> keepHistory(BusPath path, int count) {
        return idOf("bus", path).thenCompose(busId -> inTime(router.retained().keepGroupHistory(busId, count)));
    }

    /**
     * The caller adds a member to the group at once, or else calls {@link Group#closeIfEmpty}.
     *
     * @param bus a path or an id
     */
    CompletableFuture<Found> find(String bus) {
        Group fresh = new Group(this, bus);
        return inTime(fresh.accepted())
                .whenComplete((accepted, failure) -> {
                    if (failure != null || byBusId.containsKey(accepted.busId())) {
                        fresh.closeIfEmpty();
                    }
                })
                .thenApply(accepted -> new Found(
                        byBusId.computeIfAbsent(accepted.busId(), first -> fresh), new BusPath(accepted.path())));
    }

    void forget(Group group) {
        byBusId.remove(group.busId(), group);
    }

    BusClient router() {
        return router;
    }

    /** Null if it is malformed, which is logged. */
    @Nullable
    Outgoing read(Message message) {
        try {
            return Payload.read(message, limits);
        } catch (Refusal noPayload) {
            drops.record(MALFORMED, message.id() + " on " + TOPIC + ": " + noPayload.detail());
            return null;
        }
    }

    /** The router's client waits out any outage, but here a socket's later requests would wait with it. */
    <T> CompletableFuture<T> inTime(CompletableFuture<T> answer) {
        Future<?> deadline = router.loop()
                .schedule(
                        () -> answer.completeExceptionally(
                                Refusal.unavailable("No bus router has answered. Try again shortly.")),
                        ROUTER_DEADLINE_MILLIS,
                        MILLISECONDS);
        return answer.whenComplete((value, failure) -> deadline.cancel(false));
    }
}
