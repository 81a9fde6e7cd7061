package dev.shardwire.naming.api;

import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.service.RegistryService.ServiceCount;
import dev.shardwire.naming.sync.JsonList;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The lookups that a replica answers from memory, also when it is cut off from Redis. */
@RestController
record ListingController(RegistryService registry, Inputs inputs, Listings listings) {
    private static final int MAX_TOMBSTONES = 10_000;

    /** A service's JSON beside its name, rounded up. */
    private static final int SERVICE_BYTES = 32;

    record ServiceList(String epoch, long revision, boolean stale, List<ServiceCount> services) {}

    record InstanceList(String epoch, long revision, boolean stale, List<Entry> instances) {}

    record TombstoneList(String epoch, long revision, boolean stale, List<Tombstone> tombstones) {}

    record ReplicaStatus(String epoch, long revision, boolean stale, int replicas) {}

    @GetMapping("/v1/services")
    @Operation(tags = ApiDocument.LOOK_UP, summary = "List the services and count their instances")
    @ApiResponse(
            responseCode = "200",
            description = "In order of name",
            content = @Content(schema = @Schema(implementation = ServiceList.class)))
    Mono<Void> listServices(@Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller, ServerWebExchange exchange) {
        return listings.serve(exchange, caller, registry.services(name -> Access.mayRead(caller, name)), list -> {
            List<ServiceCount> services = list.items().stream()
                    .sorted(Comparator.comparing(ServiceCount::name))
                    .toList();
            long bytes = services.stream()
                    .mapToLong(service -> SERVICE_BYTES + service.name().length())
                    .sum();
            return new Sized<>(
                    bytes, () -> Json.bytes(new ServiceList(list.epoch(), list.revision(), list.stale(), services)));
        });
    }

    @GetMapping("/v1/services/{service}")
    @Operation(tags = ApiDocument.LOOK_UP, summary = "List a service's instances")
    @ApiResponse(
            responseCode = "200",
            description = "In order of id; none for an unknown service",
            content = @Content(schema = @Schema(implementation = InstanceList.class)))
    Mono<Void> listInstances(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @PathVariable @Parameter(example = "zone") String service,
            @RequestParam(required = false) @Parameter(schema = @Schema(allowableValues = {"up", "draining"})) @Nullable
                    String status,
            @RequestParam(required = false)
                    @Parameter(description = "`key=value`; repeat it to require several")
                    @Nullable
                    List<String> metadata,
            ServerWebExchange exchange) {
        String name = inputs.service("service", service);
        Access.requireRead(caller, name);
        // The parameter only documents it: Spring splits a list at commas, which a value may hold.
        List<String> pairs = exchange.getRequest().getQueryParams().getOrDefault("metadata", List.of());
        Predicate<Instance> filter = Filters.of(status, pairs);
        return listings.serve(exchange, caller, registry.instances(new Watch(Set.of(name))), list -> {
            List<Instance> instances = list.items().stream()
                    .filter(filter)
                    .sorted(Comparator.comparing(instance -> instance.id().id()))
                    .toList();
            String head = "{\"epoch\":\"%s\",\"revision\":%s,\"stale\":%s,\"instances\":["
                    .formatted(list.epoch(), list.revision(), list.stale());
            return new Sized<>(JsonList.length(instances), () -> JsonList.between(head, instances, "]}"));
        });
    }

    @GetMapping("/v1/tombstones")
    @Operation(tags = ApiDocument.FOLLOW, summary = "List what was removed, and why")
    @ApiResponse(
            responseCode = "200",
            description = "Newest first",
            content = @Content(schema = @Schema(implementation = TombstoneList.class)))
    Mono<Void> listTombstones(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @RequestParam(required = false) @Parameter(description = "Default: all but `p2p-peer`") @Nullable
                    List<String> service,
            @RequestParam(defaultValue = "100") int limit,
            ServerWebExchange exchange) {
        if (limit < 1 || limit > MAX_TOMBSTONES) {
            throw Refusal.badRequest("'limit' must be from 1 to " + MAX_TOMBSTONES + ".");
        }
        Watch watch = inputs.watchOfQuery(caller, service);
        return listings.serve(exchange, caller, registry.tombstones(watch, limit), list -> {
            var answer = new TombstoneList(list.epoch(), list.revision(), list.stale(), list.items());
            return new Sized<>(SyncFrames.weigh(list.items()), () -> Json.bytes(answer));
        });
    }

    @GetMapping("/v1/status")
    @Operation(tags = ApiDocument.OPERATE, summary = "Show the epoch, the revision and how many replicas are alive")
    @ApiResponse(responseCode = "200", description = "As this replica sees it")
    Mono<ReplicaStatus> readStatus(@Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller) {
        return registry.replicas()
                .map(list -> new ReplicaStatus(
                        list.epoch(),
                        list.revision(),
                        list.stale(),
                        list.items().size()));
    }
}
