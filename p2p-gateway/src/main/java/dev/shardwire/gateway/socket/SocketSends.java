package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Order;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Refusal;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The {@code send} requests of one object socket. */
final class SocketSends {
    private final SessionParts parts;
    private final String peer;
    private final Pace pace;
    private Optional<URI> lastHome = Optional.empty();
    private int underWay;
    private @Nullable Runnable deferred;

    SocketSends(SessionParts parts, String peer, Pace pace) {
        this.parts = parts;
        this.peer = peer;
        this.pace = pace;
    }

    void accept(Request request) {
        Order order = parts.orders().read(request.caller(), peer, request.frame());
        if (underWay > 0 && !home().equals(lastHome)) {
            // From the new home it could overtake what is still queued at the old one.
            request.holdLaterRequests();
            deferred = () -> send(request, order);
        } else {
            send(request, order);
        }
    }

    private void send(Request request, Order order) {
        String target = order.envelope().target();
        CompletableFuture<MessageStatus> outcome;
        try {
            outcome = start(request, order);
        } catch (Refusal refusal) {
            outcome = CompletableFuture.failedFuture(refusal);
        }
        underWay++;
        outcome.whenComplete((status, failure) -> {
            if (failure == null) {
                request.ok(status.toJson());
            } else {
                request.fail(failure, Map.of("target", target));
            }
            Runnable next = --underWay == 0 ? deferred : null;
            if (next != null) {
                deferred = null;
                next.run();
            }
        });
    }

    private CompletableFuture<MessageStatus> start(Request request, Order order) {
        lastHome = home();
        Pace slower = pace == Pace.WOW || parts.hosted().paceOf(peer) == Pace.WOW ? Pace.WOW : Pace.DEFAULT;
        if (lastHome.isPresent()) {
            request.accepted();
            return parts.hostedSending().send(order, slower, null);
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
