package dev.shardwire.naming.eureka;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.api.Access;
import dev.shardwire.naming.api.Listings;
import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.service.RegistryService.Servers;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.memory.MemoryBudget;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Eureka's reads, which a replica answers from memory. */
@Component
final class Reads {
    private final RegistryService registry;
    private final Names names;
    private final Listings listings;
    private final VirtualHosts virtualHosts;
    private final Map<Encoding, Applications> answers = new EnumMap<>(Encoding.class);

    Reads(RegistryService registry, Names names, Listings listings, MemoryBudget budget) {
        this.registry = registry;
        this.names = names;
        this.listings = listings;
        this.virtualHosts = new VirtualHosts(budget.heapBytes() / 64);
        for (Encoding encoding : Encoding.values()) {
            answers.put(encoding, new Applications(encoding, listings.sizeBytes(), budget.heapBytes() / 32));
        }
    }

    Mono<Void> serve(Call.Match match, Caller caller, ServerWebExchange exchange) {
        Encoding encoding = Encoding.wantedBy(exchange.getRequest().getHeaders());
        Applications applications = requireNonNull(answers.get(encoding));
        boolean namesAnApplication = match.call() == Call.APPLICATION || match.call() == Call.INSTANCE;
        String id = match.call() == Call.INSTANCE ? match.names().get(1) : null;
        Mono<Watch> watch = namesAnApplication
                ? names.resolve(caller, match.names().get(0), id).map(service -> Access.watch(caller, Set.of(service)))
                : Mono.just(Access.watch(caller, null));
        return watch.flatMap(watched -> listings.serve(
                exchange,
                caller,
                encoding.mediaType(),
                registry.servers(watched, match.call() == Call.DELTA),
                servers -> answer(match, applications, servers)));
    }

    private Sized<List<byte[]>> answer(Call.Match match, Applications applications, Servers servers) {
        List<Instance> listed = servers.listed();
        String last = match.names().isEmpty()
                ? ""
                : InstanceId.normal(match.names().get(match.names().size() - 1));
        return switch (match.call()) {
            case APPLICATION -> applications.one(last, listed);
            case INSTANCE, INSTANCE_BY_ID -> applications.instance(last, listed);
            case VIP -> applications.all(servers.cursor(), virtualHosts.behind(last, false, listed), List.of());
            case SECURE_VIP -> applications.all(servers.cursor(), virtualHosts.behind(last, true, listed), List.of());
            case DELTA -> applications.all(servers.cursor(), listed, servers.former());
            default -> applications.all(servers.cursor(), listed, List.of());
        };
    }
}
