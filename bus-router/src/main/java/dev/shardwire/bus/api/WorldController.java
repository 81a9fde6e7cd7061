package dev.shardwire.bus.api;

import static dev.shardwire.server.web.access.Scopes.BUS_ADMIN;
import static dev.shardwire.server.web.access.Scopes.BUS_PUBLISH;
import static dev.shardwire.server.web.access.Scopes.BUS_SUBSCRIBE;
import static dev.shardwire.server.web.access.Scopes.SERVICE;

import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Survey;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A world exists for as long as it has a bus, so there is nothing to create or delete. */
@RestController
record WorldController(StateLoop loop, Replicas replicas, Locator locator, Limits limits) {
    record World(
            @Schema(example = "default") String name,

            @Schema(description = "Where it is stored, counted from 0", example = "0")
            int partition,

            @Schema(description = "How many it has that the token may see", example = "2")
            int buses) {}

    record Worlds(
            List<World> worlds,

            @Schema(description = "How many there are without the limit")
            int total) {}

    @Operation(summary = "List the worlds, by name", tags = ApiDocument.WORLDS)
    @GetMapping("/v1/worlds")
    Mono<Worlds> listWorlds(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(description = "Only the first so many") @RequestParam(required = false) @Nullable
                    Integer limit) {
        int most = Fields.limit(limit);
        return loop.<List<World>>call(() -> replicas.current().thenApply(all -> worldsIn(all, Grants.of(caller))))
                // Sorting and writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel())
                .map(worlds -> new Worlds(
                        worlds.stream()
                                .sorted(Comparator.comparing(World::name))
                                .limit(most)
                                .toList(),
                        worlds.size()));
    }

    @Operation(summary = "Read a world", tags = ApiDocument.WORLDS)
    @GetMapping("/v1/worlds/{name}")
    Mono<World> readWorld(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(example = "default") @PathVariable String name) {
        String world = limits.name("name", name);
        return loop.call(() -> locator.survey().thenApply(survey -> find(world, Grants.of(caller), survey)));
    }

    private static List<World> worldsIn(List<Replica> all, Grant grant) {
        List<World> worlds = new ArrayList<>();
        for (Replica replica : all) {
            replica.state()
                    .forest()
                    .worlds(grant)
                    .forEach((name, buses) -> worlds.add(new World(name, replica.number(), buses)));
        }
        return worlds;
    }

    private static World find(String name, Grant grant, Survey survey) {
        for (Replica replica : survey.reached()) {
            Forest forest = replica.state().forest();
            Integer buses = forest.hasWorld(name) ? forest.worlds(grant).get(name) : null;
            if (buses != null) {
                return new World(name, replica.number(), buses);
            }
        }
        survey.requireComplete();
        throw Refusal.notFound("There is no world " + Refusal.quote(name) + ". Name it as 'world' in POST /v1/buses.");
    }
}
