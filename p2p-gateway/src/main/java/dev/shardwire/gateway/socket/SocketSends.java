package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Order;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.server.web.socket.Request;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** The {@code send} requests of one object socket. */
final class SocketSends {
    /** The messages that keep their order. */
    private record Stream(String target, Priority priority) {}

    private record Deferred(Request request, Order order) {}

    /** A stream's sends under way, which all leave from one gateway. */
    private static final class Lane {
        final Queue<Deferred> deferred = new ArrayDeque<>(0);
        Optional<URI> home = Optional.empty();
        int underWay;
    }

    private final SessionParts parts;
    private final String peer;
    private final Pace pace;
    private final Map<Stream, Lane> lanes = new HashMap<>();

    SocketSends(SessionParts parts, String peer, Pace pace) {
        this.parts = parts;
        this.peer = peer;
        this.pace = pace;
    }

    void accept(Request request) {
        Order order = parts.orders().read(request.caller(), peer, request.frame());
        Stream stream = new Stream(order.envelope().target(), order.envelope().priority());
        Lane lane = lanes.computeIfAbsent(stream, unused -> new Lane());
        Optional<URI> home = home();
        if (lane.underWay == 0) {
            lane.home = home;
        }
        if (lane.deferred.isEmpty() && lane.home.equals(home)) {
            send(stream, lane, request, order);
        } else {
            // From the new home it could overtake what is still queued at the old one. The read window bounds these.
            lane.deferred.add(new Deferred(request, order));
        }
    }

    private void send(Stream stream, Lane lane, Request request, Order order) {
        lane.underWay++;
        CompletableFuture<MessageStatus> outcome;
        try {
            outcome = start(lane.home, request, order);
        } catch (RuntimeException e) {
            outcome = CompletableFuture.failedFuture(e);
        }
        outcome.whenComplete((status, failure) -> {
            if (failure == null) {
                request.ok(status.toJson());
            } else {
                request.fail(failure, Map.of("target", stream.target));
            }
            finish(stream, lane);
        });
    }

    private void finish(Stream stream, Lane lane) {
        if (lane.underWay == 1 && !lane.deferred.isEmpty()) {
            // This send still counts meanwhile, so that one which ends on the spot does not get here too.
            lane.home = home();
            List<Deferred> due = List.copyOf(lane.deferred);
            lane.deferred.clear();
            due.forEach(next -> send(stream, lane, next.request, next.order));
        }
        if (--lane.underWay == 0) {
            lanes.remove(stream);
        }
    }

    private CompletableFuture<MessageStatus> start(Optional<URI> home, Request request, Order order) {
        Pace slower = pace == Pace.WOW || parts.hosted().paceOf(peer) == Pace.WOW ? Pace.WOW : Pace.DEFAULT;
        if (home.isPresent()) {
            request.accepted();
            return parts.hostedSending().sendThrough(home.get(), order, slower, null);
        }
        Transfer transfer = parts.sending().send(order, slower);
        String target = order.envelope().target();
        // Waiting for Redis or the router slows this socket's reading. Waiting for a throttle or a peer must not.
        if (transfer.isQueued() || !(target.startsWith("/") || parts.hosted().contains(target))) {
            request.accepted();
        }
        return transfer.outcome();
    }

    private Optional<URI> home() {
        return parts.hosted().contains(peer) ? parts.hostedSending().homeOf(peer) : Optional.empty();
    }
}
