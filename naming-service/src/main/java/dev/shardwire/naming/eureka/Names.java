package dev.shardwire.naming.eureka;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.api.Access;
import dev.shardwire.naming.api.Inputs;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Turns Eureka's names, which ignore letter case, into the registry's. Access is checked on the result. */
@Component
record Names(RegistryService registry, Inputs inputs) {
    /** The token's own services count, so that the first instance of {@code GameLobby} may register as {@code GAMELOBBY}. */
    Mono<String> resolve(Caller caller, String application) {
        return registry.resolve(
                inputs.service("app", application), requireNonNullElse(caller.narrowedTo("services"), List.of()));
    }

    Mono<String> writable(Caller caller, String application) {
        return resolve(caller, application).doOnNext(service -> {
            Access.requireWrite(caller, service);
            if (service.equals(Services.P2P_PEER)) {
                throw Refusal.forbidden("'p2p-peer' holds the connected players. Give the application another name.");
            }
        });
    }

    /** Clients send their calls to whoever names a virtual host, so naming one needs the right to register under it. */
    static void requireVirtualHosts(Caller caller, String service, EurekaFields fields) {
        List<String> claim = requireNonNullElse(caller.narrowedTo("services"), List.of());
        Stream.concat(fields.virtualHosts(EurekaFields.VIP), fields.virtualHosts(EurekaFields.SECURE_VIP))
                .filter(host -> !host.equalsIgnoreCase(service))
                .map(host -> Stream.concat(Services.OWN.stream(), claim.stream())
                        .filter(host::equalsIgnoreCase)
                        .findFirst()
                        .orElse(host))
                .forEach(named -> Access.requireWrite(caller, named));
    }
}
