package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.Hosting;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The handshakes of peers' sockets. The frames are described in {@code /v3/asyncapi.json}. */
@Hidden
@RestController
record SocketController(
        Sockets sockets,
        StateLoop loop,
        Connections connections,
        ObjectSession.Factory objectSessions,
        PacketSession.Factory packetSessions,
        PeerAccess access,
        HostingView hosting,
        Limits limits,
        GatewaySettings settings) {

    @GetMapping("/v1/ws")
    Mono<Void> objects(
            @Needs({Scopes.PEER, Scopes.PEER_ADMIN}) Caller caller,
            ServerWebExchange exchange,
            @RequestParam(required = false) @Nullable String peer,
            @RequestParam(required = false) @Nullable String session,
            @RequestParam(defaultValue = "0") long attempt,
            @RequestParam(defaultValue = "false") boolean resume,
            @RequestParam(defaultValue = "false") boolean ignoring,
            @RequestParam(defaultValue = "0") int joins,
            @RequestParam(defaultValue = "default") String throttle,
            @RequestParam(defaultValue = "") List<String> listen,
            @RequestParam(defaultValue = "") List<String> objects,
            @RequestParam(defaultValue = "") List<String> requests,
            @RequestParam(required = false) @Nullable String after) {
        String id = self(caller, peer);
        InboxCursor cursor = InboxCursor.forReading(after, id, null);
        ThrottleMode mode = ThrottleMode.parse(throttle);
        Login login = Login.of(session, attempt, resume, limits);
        Listening listening = new Listening(settings.maxPrefixes());
        prefixes("listen", listen).forEach(prefix -> listening.listen(prefix, null));
        prefixes("objects", objects).forEach(prefix -> listening.listen(prefix, Listening.Only.OBJECTS));
        prefixes("requests", requests).forEach(prefix -> listening.listen(prefix, Listening.Only.REQUESTS));
        return sockets.accept(
                exchange,
                caller,
                loop,
                client -> connections.open(objectSessions.of(
                        new ConnectedPeer(id, mode, login, ignoring, joins, client), listening, cursor)));
    }

    @GetMapping("/v1/packets")
    Mono<Void> packets(
            @Needs({Scopes.PEER, Scopes.PEER_ADMIN}) Caller caller,
            ServerWebExchange exchange,
            @RequestParam(required = false) @Nullable String peer,
            @RequestParam(required = false) @Nullable String session,
            @RequestParam(defaultValue = "0") long attempt,
            @RequestParam(defaultValue = "false") boolean resume,
            @RequestParam(defaultValue = "false") boolean ignoring,
            @RequestParam(defaultValue = "0") int joins,
            @RequestParam(defaultValue = "default") String throttle) {
        String id = self(caller, peer);
        ThrottleMode mode = ThrottleMode.parse(throttle);
        Login login = Login.of(session, attempt, resume, limits);
        return loop.call(() -> hosting.lookUp(id).thenAccept(found -> requireNotHosted(id, found)))
                .then(Mono.defer(() -> sockets.accept(
                        exchange,
                        caller,
                        loop,
                        client -> connections.open(
                                packetSessions.of(new ConnectedPeer(id, mode, login, ignoring, joins, client))))));
    }

    /** Spring splits at commas only when the parameter is given once. */
    private Stream<String> prefixes(String parameter, List<String> lists) {
        return lists.stream()
                .flatMap(Pattern.compile(",")::splitAsStream)
                .map(prefix -> limits.name(parameter, prefix));
    }

    /** A token names its own peer. */
    private String self(Caller caller, @Nullable String peer) {
        if (peer == null && caller.subject() == null && !caller.isLocal()) {
            throw Refusal.badRequest(
                    "The token names no peer: it lacks the claim in shardwire.auth.claims.subject, by default 'sub'.");
        }
        return access.self(caller, "peer", peer == null ? caller.subject() : peer);
    }

    private static void requireNotHosted(String peer, Hosting found) {
        if (found.isHosted()) {
            throw new Refusal(
                    409,
                    "peer-hosted",
                    "The peer " + Refusal.quote(peer) + " is hosted, and only /v1/ws streams an inbox.");
        }
    }
}
