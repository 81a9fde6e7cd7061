package dev.shardwire.bus.api;

import static dev.shardwire.server.web.access.Scopes.BUS_ADMIN;
import static dev.shardwire.server.web.access.Scopes.BUS_PUBLISH;
import static dev.shardwire.server.web.access.Scopes.BUS_SUBSCRIBE;
import static dev.shardwire.server.web.access.Scopes.SERVICE;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.simulation.ClockEdit;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.WorldClock;
import dev.shardwire.bus.topology.WorldState;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A world exists for as long as it has a bus, so there is nothing to create or delete. */
@RestController
record WorldController(StateLoop loop, Replicas replicas, Locator locator, Limits limits) {
    private static final int MAX_SPEED = 1000;
    private static final long MAX_SEED = (1L << 53) - 1;

    record WorldEdit(
            @Schema(description = WorldView.SPEED) @Nullable Double speed,

            @Schema(description = WorldView.SEED + ". Setting it numbers the world's messages afresh") @Nullable
            Long seed,

            @Schema(description = WorldView.SIZE_FROM_DATA) @Nullable
            Boolean sizeFromData) {}

    @Schema(description = "Exactly one of these")
    record Advance(
            @Schema(description = "By so much") @Nullable Double ms,

            @Schema(description = "To this reading, unless the clock is past it; safe to repeat") @Nullable
            Double toMs,

            @Schema(description = "To the next arrival or drop, if there is one") @Nullable
            Boolean toNext) {}

    record Advanced(
            BigDecimal nowMs,

            @Schema(description = "Every arrival up to nowMs lies before it")
            String cursor) {}

    record Worlds(
            List<WorldView> worlds,

            @Schema(description = "How many there are without the limit")
            int total) {}

    @Operation(summary = "List the worlds, by name", tags = ApiDocument.WORLDS)
    @GetMapping("/v1/worlds")
    Mono<Worlds> listWorlds(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(description = "Only the first so many") @RequestParam(required = false) @Nullable
                    Integer limit) {
        int most = Fields.limit(limit);
        return loop.<List<WorldView>>call(() -> replicas.current().thenApply(all -> worldsIn(all, Grants.of(caller))))
                // Sorting and writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel())
                .map(worlds -> new Worlds(
                        worlds.stream()
                                .sorted(Comparator.comparing(WorldView::name))
                                .limit(most)
                                .toList(),
                        worlds.size()));
    }

    @Operation(summary = "Read a world", tags = ApiDocument.WORLDS)
    @GetMapping("/v1/worlds/{name}")
    Mono<WorldView> readWorld(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(example = "default") @PathVariable String name) {
        String world = limits.name("name", name);
        return loop.call(
                () -> locator.ofWorld(world).thenApply(replica -> WorldView.of(replica, world, Grants.of(caller))));
    }

    @Operation(
            summary = "Pause a world, hurry it, or set its seed",
            description = "What is left out stays as it is.",
            tags = ApiDocument.SIMULATE)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"speed\": 0, \"seed\": 42}")))
    @PatchMapping("/v1/worlds/{name}")
    Mono<WorldView> editWorld(
            @Needs(BUS_ADMIN) Caller caller,
            @Parameter(example = "trial") @PathVariable String name,
            @RequestBody WorldEdit request) {
        String world = limits.name("name", name);
        Double speed = request.speed;
        if (speed != null && !(speed >= 0 && speed <= MAX_SPEED)) {
            throw Refusal.badRequest("'speed' must be from 0, which pauses, to " + MAX_SPEED + ". 1 is real time.");
        }
        if (request.seed != null && (request.seed > MAX_SEED || request.seed < -MAX_SEED)) {
            throw Refusal.badRequest(
                    "'seed' must be from -" + MAX_SEED + " to " + MAX_SEED + ", which every language reads exactly.");
        }
        return edit(
                caller,
                world,
                (rules, old) -> {
                    WorldState timed = speed == null ? old : rules.withSpeed(old, speed);
                    WorldState seeded = request.seed == null ? timed : rules.withSeed(timed, request.seed);
                    return seeded.withSizeFromData(requireNonNullElse(request.sizeFromData, old.sizeFromData()));
                },
                edited -> WorldView.of(edited.replica, world, Grants.of(caller)));
    }

    @Operation(
            summary = "Advance a paused world's clock",
            description = "It answers once every arrival up to then is in the log.",
            tags = ApiDocument.SIMULATE)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content = @Content(examples = @ExampleObject("{\"toMs\": 1000}")))
    @ApiResponse(responseCode = "200", description = "The clock's reading, and the cursor to read up to")
    @ApiResponse(responseCode = "409", description = "not-paused")
    @PostMapping("/v1/worlds/{name}/advance")
    Mono<Advanced> advanceWorld(
            @Needs(BUS_ADMIN) Caller caller,
            @Parameter(example = "trial") @PathVariable String name,
            @RequestBody Advance request) {
        return edit(
                caller,
                limits.name("name", name),
                advanceOf(request),
                edited -> new Advanced(
                        JsonEncoder.millis(edited.clock.setToMicros() - edited.clock.originMicros()),
                        edited.head.toString()));
    }

    private record Edited(Replica replica, WorldClock clock, Cursor head) {}

    /** Answers once the world has taken the steps up to where its clock was last set. */
    private <T> Mono<T> edit(
            Caller caller,
            String world,
            BiFunction<ClockEdit, WorldState, WorldState> change,
            Function<Edited, T> answer) {
        PendingWrites pending = Grants.pendingWrites(caller);
        return loop.call(() -> locator.ofWorld(world)
                .thenCompose(replica -> replica.committer()
                        .edit(pending, List.of(), edit -> {
                            var rules = new ClockEdit(
                                    replica.state().traffic(), replica.redis().nowMicros());
                            return edit.updateWorld(world, old -> change.apply(rules, old), Grants.of(caller))
                                    .clock();
                        })
                        .thenCompose(clock -> replica.committer()
                                .stepsTaken(pending, world, clock.setToMicros())
                                .thenApply(head -> answer.apply(new Edited(replica, clock, head))))));
    }

    private static BiFunction<ClockEdit, WorldState, WorldState> advanceOf(Advance request) {
        boolean toNext = Boolean.TRUE.equals(request.toNext);
        if ((request.ms != null ? 1 : 0) + (request.toMs != null ? 1 : 0) + (toNext ? 1 : 0) != 1) {
            throw Refusal.badRequest("Give exactly one of 'ms', 'toMs' and 'toNext': true.");
        }
        if (request.ms != null) {
            long micros = micros("ms", request.ms);
            return (rules, world) -> rules.advanceBy(world, micros);
        }
        if (request.toMs != null) {
            long micros = micros("toMs", request.toMs);
            return (rules, world) -> rules.advanceTo(world, micros);
        }
        return ClockEdit::advanceToNext;
    }

    private static long micros(String field, double millis) {
        if (!(millis >= 0)) {
            throw Refusal.badRequest("'" + field + "' must be 0 or more, since a clock cannot go back.");
        }
        return Math.round(millis * 1000);
    }

    private static List<WorldView> worldsIn(List<Replica> all, Grant grant) {
        List<WorldView> worlds = new ArrayList<>();
        for (Replica replica : all) {
            replica.state()
                    .forest()
                    .worlds(grant)
                    .forEach((name, buses) -> worlds.add(WorldView.of(replica, name, buses)));
        }
        return worlds;
    }
}
