package dev.shardwire.naming.api;

import dev.shardwire.naming.NamingSettings;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Sockets;
import io.swagger.v3.oas.annotations.Hidden;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
record SocketController(Sockets sockets, RegistryService registry, Inputs inputs, NamingSettings settings) {
    @Hidden
    @GetMapping("/v1/ws")
    Mono<Void> socket(
            @Needs({Scopes.NAMING_READ, Scopes.NAMING_WRITE, Scopes.SERVICE}) Caller caller,
            ServerWebExchange exchange) {
        Object memoryOwner = Access.memoryOwner(caller, exchange);
        return sockets.accept(
                exchange,
                caller,
                registry.loop(),
                socket -> new NamingSocket(socket, memoryOwner, registry, inputs, settings));
    }
}
