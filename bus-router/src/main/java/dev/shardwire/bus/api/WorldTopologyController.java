package dev.shardwire.bus.api;

import static dev.shardwire.server.web.access.Scopes.BUS_ADMIN;
import static dev.shardwire.server.web.access.Scopes.BUS_PUBLISH;
import static dev.shardwire.server.web.access.Scopes.BUS_SUBSCRIBE;
import static dev.shardwire.server.web.access.Scopes.SERVICE;
import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.placement.Editor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.util.StdConverter;

/** A world's trees with their links, as one document. */
@RestController
record WorldTopologyController(StateLoop loop, Locator locator, Editor editor, Limits limits) {
    private static final String EXAMPLE = """
            {"buses": [{"path": "/probe", "bandwidth": 1000}, {"path": "/probe/antenna", "latencyMs": 250, "loss": 0.1}]}""";

    @Schema(description = "A bus with its link. What is left out is as on a perfect link")
    record LinkedBus(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED, example = "/probe/antenna") @Nullable
            String path,

            @Schema(description = LinkFields.BANDWIDTH, example = "1000")
            @JsonSerialize(converter = Plain.class)
            @Nullable
            Double bandwidth,

            @Schema(description = LinkFields.LATENCY) @JsonSerialize(converter = Plain.class) @Nullable
            Double latencyMs,

            @Schema(description = LinkFields.JITTER) @JsonSerialize(converter = Plain.class) @Nullable
            Double jitterMs,

            @Schema(description = LinkFields.LOSS) @Nullable Double loss,
            @Schema(description = LinkFields.DOWN) @Nullable Boolean down)
            implements LinkFields {
        static LinkedBus of(Bus bus) {
            LinkSettings link = bus.state().link();
            return new LinkedBus(
                    bus.path().text(),
                    Double.isFinite(link.bandwidth()) ? link.bandwidth() : null,
                    link.latencyMicros() > 0 ? link.latencyMicros() / 1000.0 : null,
                    link.jitterMicros() > 0 ? link.jitterMicros() / 1000.0 : null,
                    link.loss() > 0 ? link.loss() : null,
                    link.isDown() ? true : null);
        }
    }

    static final class Plain extends StdConverter<Double, BigDecimal> {
        @Override
        public BigDecimal convert(Double number) {
            return JsonEncoder.plain(number);
        }
    }

    record WorldTopology(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
            List<LinkedBus> buses) {}

    @Operation(
            summary = "Create or update a world's trees",
            description = "It takes effect whole or not at all, and deletes nothing.",
            tags = ApiDocument.SIMULATE)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(content = @Content(examples = @ExampleObject(EXAMPLE)))
    @ApiResponse(responseCode = "200", description = "All the world's trees, as they are now")
    @ApiResponse(responseCode = "409", description = "different-worlds")
    @PutMapping("/v1/worlds/{name}/topology")
    Mono<WorldTopology> putTopology(
            @Needs(BUS_ADMIN) Caller caller,
            @Parameter(example = "trial") @PathVariable String name,
            @RequestBody WorldTopology request) {
        String world = requireNonNull(Fields.name("name", name, limits));
        Grant grant = Grants.of(caller);
        Map<BusPath, LinkSettings> links = linksOf(request, grant);
        Set<BusPath> roots = links.keySet().stream().map(BusPath::root).collect(Collectors.toSet());
        List<BusRef> named = links.keySet().stream()
                .map(path -> new BusRef("path", path, null))
                .toList();
        return loop.<WorldTopology>call(() -> editor.editWorld(
                        world,
                        roots,
                        replica -> replica.committer()
                                .edit(Grants.pendingWrites(caller), named, edit -> edit.put(world, links, grant))
                                .thenApply(changed -> export(replica, world, grant))))
                .publishOn(Schedulers.parallel());
    }

    @Operation(summary = "Export a world's trees, parents first", tags = ApiDocument.WORLDS)
    @GetMapping("/v1/worlds/{name}/topology")
    Mono<WorldTopology> readTopology(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(example = "trial") @PathVariable String name) {
        String world = limits.name("name", name);
        return loop.<WorldTopology>call(
                        () -> locator.ofWorld(world).thenApply(replica -> export(replica, world, Grants.of(caller))))
                // Writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel());
    }

    private static WorldTopology export(Replica replica, String world, Grant grant) {
        Forest forest = replica.state().forest();
        forest.requireWorld(world, grant);
        return new WorldTopology(forest.rootsOf(world).stream()
                .flatMap(root -> root.subtree().stream())
                .map(LinkedBus::of)
                .toList());
    }

    private Map<BusPath, LinkSettings> linksOf(WorldTopology request, Grant grant) {
        if (request.buses == null || request.buses.isEmpty()) {
            throw Refusal.badRequest("'buses' must list at least one bus, such as {\"path\": \"/ship\"}.");
        }
        Map<BusPath, LinkSettings> links = new LinkedHashMap<>();
        for (LinkedBus bus : request.buses) {

            try {
                BusPath path = BusPath.parse("path", Fields.required("path", bus == null ? null : bus.path), limits);
                grant.require("path", path.root());
                if (links.put(path, bus.link()) != null) {
                    throw Refusal.badRequest(path + " is listed twice.");
                }
            } catch (Refusal refusal) {
                throw Fields.atIndex(links.size(), refusal);
            }
        }
        return links;
    }
}
