package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import io.swagger.v3.oas.annotations.Hidden;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@Hidden
@RestController
record SocketController(
        Sockets sockets,
        StateLoop loop,
        Replicas replicas,
        Locator locator,
        JsonEncoder encoder,
        LimitSettings settings) {
    @GetMapping("/v1/ws")
    Mono<Void> socket(
            @Needs({Scopes.BUS_SUBSCRIBE, Scopes.BUS_PUBLISH, Scopes.SERVICE}) Caller caller,
            ServerWebExchange exchange) {
        return sockets.acceptWithRuns(exchange, caller, loop, this::session);
    }

    private SocketSession session(ClientSocket client) {
        Limits limits = settings.limits();
        long fullAtBytes = settings.fullAtBytes();
        client.joinRuns(PublishReader::runLength);
        return new SocketSession(
                client,
                replicas,
                locator,
                limits,
                memory -> new SocketOutlet(
                        client.socket(), client.hasRuns(), client::sendError, loop, encoder, memory, fullAtBytes),
                session -> calls(session, client, fullAtBytes));
    }

    /** A call cannot wait in the log as a message can, so calls get most of the socket's room. */
    private SocketCalls calls(SocketSession session, ClientSocket client, long fullAtBytes) {
        ReaderMemory memory =
                replicas.all().get(0).dispatcher().memoryFor(client.caller().subject());
        var frames = new CallFrames(client.socket(), loop, memory, 5 * fullAtBytes);
        return new SocketCalls(session, client, replicas, locator, settings.limits(), frames);
    }
}
