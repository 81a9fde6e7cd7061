package dev.shardwire.gateway.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.gateway.link.LinkFrames;
import dev.shardwire.gateway.link.LinkReader;
import dev.shardwire.gateway.link.PeerSocket;
import dev.shardwire.gateway.routing.Homes;
import dev.shardwire.gateway.routing.Routes;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.JsonStrings;
import dev.shardwire.wire.socket.CloseReason;
import io.swagger.v3.oas.annotations.Hidden;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Answers other gateways. Nothing here waits for a peer, so one slow peer never pauses a link. */
@Hidden
@RestController
record LinkController(
        Sockets sockets,
        StateLoop loop,
        Limits limits,
        LinkReader reader,
        Routes routes,
        Homes homes,
        LinkedPeers peers) {
    /** Room for names and the envelope, also under the smallest message limit. */
    private static final int ENVELOPE_BYTES = 4096;

    @GetMapping("/v1/link")
    Mono<Void> link(@Needs(Scopes.SERVICE) Caller caller, ServerWebExchange exchange) {
        Limits wider = new Limits(
                2 * limits.maxMessageBytes() + ENVELOPE_BYTES, limits.maxNesting() + 1, limits.maxNameBytes());
        return sockets.accept(exchange, caller, loop, wider, client -> new Endpoint(this, client));
    }

    private void onRequest(Request request, ClientSocket link) {
        switch (request.type()) {
            case "object" -> deliver(request, reader.object(request.frame()));
            case "packets" -> deliver(request, reader.packets(request.frame()));
            case "post" -> post(request, reader.post(request.caller(), request.frame()));
            case "status" -> {
                LinkFrames.Status asked = request.frame().as(LinkFrames.Status.class);
                request.ok(homes.statusHere(limits.name("sender", asked.sender()), limits.name("id", asked.id())));
            }
            case "request" -> peers.call(request, link);
            case "transient" -> peers.passTransient(request);
            case "kick" -> peers.kick(request);
            case "refresh" -> peers.refresh(request);
            case "ignores" -> peers.ignores(request);
            default ->
                throw request.unknownType(
                        "object", "packets", "post", "status", "request", "transient", "kick", "refresh", "ignores");
        }
        request.accepted();
    }

    private void deliver(Request request, PeerMessage message) {
        routes.deliverHere(message, outcome -> {
            if (outcome instanceof Outcome.Delivered delivered) {
                request.ok(("{\"id\":" + JsonStrings.quote(delivered.id()) + "}").getBytes(UTF_8));
            } else if (outcome instanceof Outcome.Failed failed) {
                request.fail(failed.refusal());
            } else {
                request.fail(PeerSocket.notHere());
            }
        });
    }

    private void post(Request request, Post post) {
        homes.sendHere(post).whenComplete((status, failure) -> {
            if (failure == null) {
                request.ok(status);
            } else {
                request.fail(failure);
            }
        });
    }

    private record Endpoint(LinkController controller, ClientSocket link) implements SocketEndpoint {
        @Override
        public void onRequest(Request request) {
            controller.onRequest(request, link);
        }

        @Override
        public void onClose(CloseReason reason) {
            // A link carries only whole messages, so nothing is left half done.
        }
    }
}
