package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Targets;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.relay.Target;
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
    /** @param index its place among the publishes of its request */
    private record Sending(Request request, int index, TransientPublish message) {}

    private record Waiting(Sending sending, CompletableFuture<Target> target) {}

    private final SocketSession session;
    private final PublishAnswers answers;
    private final Locator locator;
    private final Targets targets;
    private final Function<Relay, PendingWrites> pendingIn;
    private final String publisher = Long.toString(ThreadLocalRandom.current().nextLong() >>> 1, 36);
    /** One whose bus is being looked up, and all after it. */
    private final Queue<Waiting> waiting = new ArrayDeque<>(0);

    /** @param pendingIn the socket's logged writes to that relay's partition */
    SocketTransients(
            SocketSession session, PublishAnswers answers, Locator locator, Function<Relay, PendingWrites> pendingIn) {
        this.pendingIn = pendingIn;
        this.session = session;
        this.answers = answers;
        this.locator = locator;
        targets = new Targets(locator);
    }

    void publish(Request request, int index, TransientPublish message) {
        var sending = new Sending(request, index, message);
        Publish.Address address = message.publish().address();
        Grant grant = session.author().grant();
        Target known = waiting.isEmpty() ? targets.known(address, grant) : null;
        if (known != null) {
            send(sending, known);
            return;
        }
        CompletableFuture<Target> target = targets.find(address, grant);
        waiting.add(new Waiting(sending, target));
        target.whenComplete((found, failure) -> sendWaiting());
    }

    private void sendWaiting() {
        while (!waiting.isEmpty() && waiting.element().target.isDone()) {
            Waiting next = waiting.remove();
            next.target.whenComplete((target, failure) -> {
                if (failure == null) {
                    send(next.sending, target);
                } else {
                    fail(next.sending, failure);
                }
            });
        }
    }

    private void send(Sending sending, Target target) {
        if (target.simulates(sending.message.publish())) {
            simulate(sending, target);
            return;
        }
        sending.message.send(target, session.author().subject(), publisher, () -> sent(sending));
        session.finished();
    }

    private void simulate(Sending sending, Target target) {
        target.relay()
                .committer()
                .publish(List.of(sending.message.publish()), session.author(), pendingIn.apply(target.relay()))
                .whenComplete((ids, failure) -> {
                    if (failure == null) {
                        sent(sending);
                        session.finished();
                    } else {
                        fail(sending, failure);
                    }
                });
    }

    private void sent(Sending sending) {
        answers.sent(sending.request, sending.index);
    }

    private void fail(Sending sending, Throwable failure) {
        Replica concerned = locator.suspect(sending.message.publish().address().bus());
        answers.refused(sending.request, sending.index, failure, session.fieldsOf(failure, concerned));
        session.finished();
    }
}
