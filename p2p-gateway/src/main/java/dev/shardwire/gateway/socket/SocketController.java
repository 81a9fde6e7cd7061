package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.gateway.routing.Routes;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The handshakes. The frames are described in {@code /v3/asyncapi.json}. */
@Hidden
@RestController
class SocketController {
    /** Room on a link for names and the envelope, also under the smallest message limit. */
    private static final int LINK_ENVELOPE_BYTES = 4096;

    private final Sockets sockets;
    private final SessionParts parts;
    private final Routes routes;

    SocketController(Sockets sockets, SessionParts parts, Routes routes) {
        this.sockets = sockets;
        this.parts = parts;
        this.routes = routes;
    }

    @GetMapping("/v1/ws")
    Mono<Void> objects(
            @Needs({Scopes.PEER, Scopes.PEER_ADMIN}) Caller caller,
            ServerWebExchange exchange,
            @RequestParam(required = false) @Nullable String peer,
            @RequestParam(required = false) @Nullable String session,
            @RequestParam(defaultValue = "0") long attempt,
            @RequestParam(defaultValue = "false") boolean resume,
            @RequestParam(defaultValue = "default") String throttle,
            @RequestParam(defaultValue = "") List<String> listen,
            @RequestParam(required = false) @Nullable String after) {
        InboxCursor cursor = InboxCursor.forReading(after, self(caller, peer), null);
        Pace pace = Pace.parse(throttle);
        Login login = Login.of(session, attempt, resume, parts.limits());
        Handlers handlers = new Handlers(parts.settings().maxPrefixes());
        // Spring splits at commas only when the parameter is given once.
        listen.stream()
                .flatMap(list -> Pattern.compile(",").splitAsStream(list))
                .forEach(prefix -> handlers.listen(parts.limits().name("listen", prefix)));
        return sockets.accept(
                exchange,
                caller,
                parts.loop(),
                client -> parts.connections().open(new ObjectSession(parts, client, pace, login, handlers, cursor)));
    }

    @GetMapping("/v1/packets")
    Mono<Void> packets(
            @Needs({Scopes.PEER, Scopes.PEER_ADMIN}) Caller caller,
            ServerWebExchange exchange,
            @RequestParam(required = false) @Nullable String peer,
            @RequestParam(required = false) @Nullable String session,
            @RequestParam(defaultValue = "0") long attempt,
            @RequestParam(defaultValue = "false") boolean resume,
            @RequestParam(defaultValue = "default") String throttle) {
        String id = self(caller, peer);
        Pace pace = Pace.parse(throttle);
        Login login = Login.of(session, attempt, resume, parts.limits());
        return parts.loop()
                .call(() -> parts.hosted().catchUp().thenRun(() -> requireNotHosted(id)))
                .then(Mono.defer(() -> sockets.accept(
                        exchange,
                        caller,
                        parts.loop(),
                        client -> parts.connections().open(new PacketSession(parts, client, id, pace, login)))));
    }

    @GetMapping("/v1/link")
    Mono<Void> link(@Needs(Scopes.SERVICE) Caller caller, ServerWebExchange exchange) {
        Limits limits = parts.limits();
        Limits wider = new Limits(
                2 * limits.maxMessageBytes() + LINK_ENVELOPE_BYTES, limits.maxNesting() + 1, limits.maxNameBytes());
        return sockets.accept(exchange, caller, parts.loop(), wider, client -> new LinkEndpoint(parts, routes));
    }

    /** A token names its own peer. */
    private String self(Caller caller, @Nullable String peer) {
        if (peer == null && caller.subject() == null && !caller.isLocal()) {
            throw Refusal.badRequest(
                    "The token names no peer: it lacks the claim in shardwire.auth.claims.subject, by default 'sub'.");
        }
        return parts.access().self(caller, "peer", peer == null ? caller.subject() : peer);
    }

    private void requireNotHosted(String peer) {
        if (parts.hosted().contains(peer)) {
            throw new Refusal(
                    409,
                    "peer-hosted",
                    "The peer " + Refusal.quote(peer) + " is hosted, and only /v1/ws streams an inbox.");
        }
    }
}
