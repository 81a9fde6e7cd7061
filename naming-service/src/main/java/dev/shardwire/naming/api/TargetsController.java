package dev.shardwire.naming.api;

import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.sync.JsonList;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.json.Json;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Prometheus's HTTP service discovery. */
@RestController
record TargetsController(RegistryService registry, Inputs inputs, Listings listings) {
    @GetMapping("/v1/prometheus/targets")
    @Operation(
            tags = ApiDocument.OPERATE,
            summary = "List scrape targets for Prometheus's http_sd_configs",
            description =
                    "Each instance at its first address with a host, or where its `management.*` metadata says, and each replica of the naming service.")
    @ApiResponse(
            responseCode = "200",
            description = "One group for each instance",
            content = @Content(array = @ArraySchema(schema = @Schema(implementation = TargetGroup.class))))
    Mono<Void> listTargets(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @RequestParam(required = false) @Parameter(description = "Default: all but `p2p-peer`") @Nullable
                    List<String> service,
            ServerWebExchange exchange) {
        Watch watch = inputs.watchOfQuery(caller, service);
        return listings.serve(exchange, caller, registry.replicas().zipWith(registry.instances(watch)), both -> {
            List<Entry> replicas =
                    watch.covers(RegistryService.NAMING_SERVICE) ? both.getT1().items() : List.of();
            List<Instance> instances = both.getT2().items();
            return new Sized<>(2L * JsonList.length(instances), () -> json(replicas, instances));
        });
    }

    private static byte[] json(List<Entry> replicas, List<Instance> instances) {
        Stream<Entry> entries =
                Stream.concat(replicas.stream(), instances.stream().map(Instance::toEntry));
        // One at a time, so that a large registry is never held as objects.
        return Json.bytes(
                entries.flatMap(entry -> TargetGroup.of(entry).stream()).iterator());
    }
}
