package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Targets;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.relay.Target;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.socket.Request;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/**
 * One socket's transient publishes, in order. Each stays in the socket's read window until it has left this router, so a
 * sender that outruns Redis is slowed.
 */
final class SocketTransients {
    private record Waiting(Request request, TransientPublish message, CompletableFuture<Target> target) {}

    private final SocketSession session;
    private final Locator locator;
    private final Targets targets;
    private final Function<Relay, PendingWrites> pendingIn;
    private final String publisher = Long.toString(ThreadLocalRandom.current().nextLong() >>> 1, 36);
    /** One whose bus is being looked up, and all after it. */
    private final Queue<Waiting> waiting = new ArrayDeque<>(0);

    /** @param pendingIn the socket's logged writes to that relay's partition */
    SocketTransients(SocketSession session, Locator locator, Function<Relay, PendingWrites> pendingIn) {
        this.pendingIn = pendingIn;
        this.session = session;
        this.locator = locator;
        targets = new Targets(locator);
    }

    void publish(Request request, TransientPublish message) {
        Publish.Address address = message.publish().address();
        Grant grant = session.author().grant();
        Target known = waiting.isEmpty() ? targets.known(address, grant) : null;
        if (known != null) {
            send(request, message, known);
            return;
        }
        CompletableFuture<Target> target = targets.find(address, grant);
        waiting.add(new Waiting(request, message, target));
        target.whenComplete((found, failure) -> sendWaiting());
    }

    private void sendWaiting() {
        while (!waiting.isEmpty() && waiting.element().target.isDone()) {
            Waiting next = waiting.remove();
            next.target.whenComplete((target, failure) -> {
                if (failure == null) {
                    send(next.request, next.message, target);
                } else {
                    BusRef bus = next.message.publish().address().bus();
                    session.fail(next.request, failure, locator.suspect(bus));
                }
            });
        }
    }

    private void send(Request request, TransientPublish message, Target target) {
        if (target.simulates(message.publish())) {
            simulate(request, message.publish(), target);
            return;
        }
        message.send(target, session.author().subject(), publisher, request::ok);
        session.finished();
    }

    private void simulate(Request request, Publish publish, Target target) {
        target.relay()
                .committer()
                .publish(List.of(publish), session.author(), pendingIn.apply(target.relay()))
                .whenComplete((ids, failure) -> {
                    if (failure == null) {
                        request.ok();
                        session.finished();
                    } else {
                        session.fail(
                                request,
                                failure,
                                locator.suspect(publish.address().bus()));
                    }
                });
    }
}
