package dev.shardwire.gateway.call;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Call;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.group.Groups;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.gateway.routing.Sending;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.server.web.call.Pauses;
import dev.shardwire.server.web.call.ReplyError;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Takes each call of this gateway's peers to exactly one outcome. Use it on the state loop. */
@Component
public final class Calls {
    private static final String TOPIC = "p2p.request";

    /** Less than the router's client takes, so that a caller meets its own share first. */
    private static final long POOL_BYTES = 12 << 20;

    private static final int OVERHEAD_BYTES = 512;
    private static final Duration CHECK_EVERY = Duration.ofMillis(250);
    private static final Duration STOPPING_PATIENCE = Duration.ofMillis(500);

    private record Payload(String prefix, RawJson data, String sender) {}

    private final StateLoop loop;
    private final Sending sending;
    private final PeerSockets sockets;
    private final BusClient router;
    private final Pool pool;
    private final Timer durations;
    private final Pauses pauses = new Pauses();
    private final Map<Lease, CompletableFuture<RawJson>> pending = new HashMap<>();

    Calls(
            StateLoop loop,
            Sending sending,
            PeerSockets sockets,
            BusClient router,
            Draining draining,
            MemoryBudget budget,
            MeterRegistry meters) {
        this.loop = loop;
        this.sending = sending;
        this.sockets = sockets;
        this.router = router;
        pool = budget.pool("calls", POOL_BYTES);
        durations = meters.timer("shardwire.gateway.calls");
        loop.every(CHECK_EVERY, () -> pauses.running(ServiceClock.nowMs()));
        Refusal stopping = Refusal.unavailable("This gateway is stopping. The call may have started.");
        draining.started()
                .then(Mono.delay(STOPPING_PATIENCE, loop.scheduler()))
                .subscribe(over -> List.copyOf(pending.values()).forEach(call -> call.completeExceptionally(stopping)));
    }

    public static Refusal noResponder(String target, String prefix) {
        return new Refusal(
                404,
                "no-responder",
                "%s is not connected, or takes no calls with the prefix %s."
                        .formatted(Refusal.quote(target), Refusal.quote(prefix)));
    }

    /** Completes with the reply's data, or fails with a refusal. */
    public CompletableFuture<RawJson> start(SendRequest request, Deadline deadline, ThrottleMode throttle) {
        long nowMs = ServiceClock.nowMs();
        long deadlineMs = deadline.atMs() - (deadline.isCallers() ? 0 : pauses.heldUpMillis(nowMs));
        if (deadlineMs <= nowMs) {
            throw Deadline.missedOnTheWay();
        }
        Envelope envelope = request.envelope();
        Structure structure = sending.payAtOnce(request, throttle)
                .orElseThrow(() -> Refusal.tooMany("This caller is over its throttle. The call has not started."));
        int bytes = structure.data().bytes().length;
        Lease lease = pool.tryLease(envelope.sender(), bytes + OVERHEAD_BYTES);
        if (lease == null) {
            throw Refusal.tooMany("This caller has used up its share of pending calls. Wait for some to end.");
        }

        CompletableFuture<RawJson> call = new CompletableFuture<>();
        Timer.Sample started = Timer.start();
        Future<?> timer = loop.eventLoop()
                .schedule(() -> call.completeExceptionally(Deadline.missed()), deadlineMs - nowMs, MILLISECONDS);
        pending.put(lease, call);
        call.whenComplete((data, failure) -> {
            pending.remove(lease);
            timer.cancel(false);
            lease.release();
            started.stop(durations);
        });
        CompletableFuture<RawJson> reply = envelope.isForGroup()
                ? callServers(envelope, structure, deadlineMs - nowMs)
                : sockets.ask(
                        envelope.target(),
                        envelope.sender(),
                        bytes,
                        socket -> socket.call(envelope.sender(), structure, deadlineMs));
        Futures.relay(
                reply.exceptionallyCompose(
                        failure -> failedFuture(inCallersWords(failure, envelope, structure.prefix()))),
                call);
        return call;
    }

    private CompletableFuture<RawJson> callServers(Envelope envelope, Structure structure, long timeoutMillis) {
        RawJson payload = Json.raw(new Payload(structure.prefix(), structure.data(), envelope.sender()));
        return router.request(Call.of(envelope.rights().busOr(envelope.target()), TOPIC, payload)
                        .withTimeout(Duration.ofMillis(timeoutMillis)))
                .thenApply(Reply::data);
    }

    private static Throwable inCallersWords(Throwable failure, Envelope envelope, String prefix) {
        if (!(Futures.causeOf(failure) instanceof Refusal refusal)) {
            return Refusal.unavailable("The call was cut off, and may have started.");
        }
        if (refusal instanceof ResponderError error) {
            return ReplyError.of(error).refusal();
        }
        return switch (refusal.code()) {
            case Outcome.PEER_OFFLINE -> noResponder(envelope.target(), prefix);
            case Outcome.QUEUE_FULL ->
                Refusal.tooMany("Too much is on its way to the target. The call has not started.");
            case "no-responder" ->
                envelope.isForGroup()
                        ? new Refusal(
                                404,
                                refusal.code(),
                                "No server serves " + TOPIC + " on exactly the bus " + Refusal.quote(envelope.target())
                                        + ".")
                        : refusal;
            case "not-found" -> Groups.noSuchBus("target", envelope.target());
            default -> refusal;
        };
    }
}
