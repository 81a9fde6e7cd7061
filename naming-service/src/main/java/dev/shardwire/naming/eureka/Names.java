package dev.shardwire.naming.eureka;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.api.Access;
import dev.shardwire.naming.api.Inputs;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Turns Eureka's names, which ignore letter case, into the registry's. Access is checked on the result. */
@Component
record Names(RegistryService registry, Inputs inputs) {
    /** The token's own services count, so that the first instance of {@code GameLobby} may register as {@code GAMELOBBY}. */
    Mono<String> resolve(Caller caller, String application, @Nullable String id) {
        String asked = inputs.service("app", application);
        return registry.resolve(
                        asked,
                        id == null ? null : InstanceId.normal(id),
                        requireNonNullElse(caller.narrowedTo("services"), List.of()))
                .doOnNext(service -> requireWithinClaim(caller, service, asked));
    }

    Mono<String> writable(Caller caller, String application, String id) {
        return resolve(caller, application, id).doOnNext(service -> {
            Access.requireWrite(caller, service);
            if (service.equals(Services.P2P_PEER)) {
                throw Refusal.forbidden("'p2p-peer' holds the connected players. Give the application another name.");
            }
        });
    }

    /** The refusal quotes what was asked for, since the caller may not learn which services there are. */
    static void requireWithinClaim(Caller caller, String service, String asked) {
        if (!Access.isWithinClaim(caller, service)) {
            throw Refusal.forbidden(
                    "The token's 'services' claim must include %s, in the letter case that the registry has."
                            .formatted(Refusal.quote(asked)));
        }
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
