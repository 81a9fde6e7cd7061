package dev.shardwire.bus.api;

import static dev.shardwire.server.web.access.Scopes.BUS_ADMIN;
import static dev.shardwire.server.web.access.Scopes.BUS_PUBLISH;
import static dev.shardwire.server.web.access.Scopes.BUS_SUBSCRIBE;
import static dev.shardwire.server.web.access.Scopes.SERVICE;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Survey;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Where a message would go, and where one went. Answers grow with the tree, so they are written off the state loop. */
@RestController
record RouteController(StateLoop loop, Replicas replicas, Locator locator, Limits limits) {
    record Hops(List<Hop> hops) {}

    record Hop(
            String from,
            String to,
            @Schema(allowableValues = {"up", "down"}) String direction,

            @Schema(description = "From the publish until the subscribers of 'to' get it, without jitter")
            BigDecimal arrivesInMs) {}

    @Operation(summary = "Show the route and timing of a message on idle buses", tags = ApiDocument.PUBLISH)
    @GetMapping("/v1/routes")
    Mono<Hops> readRoute(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(description = "The sender's path or id", example = "/ship/bridge") @RequestParam String from,
            @Parameter(description = "0 for real data", example = "2000") @RequestParam(defaultValue = "0") double size,
            @Parameter(description = "The highest bus that the message climbs to")
                    @RequestParam(required = false)
                    @Nullable
                    String within) {
        BusRef senderRef = Fields.bus("from", from, limits);
        BusRef withinRef = Fields.optionalBus("within", within, limits);
        Fields.size(size);
        Grant grant = Grants.of(caller);
        List<BusRef> named = withinRef == null ? List.of(senderRef) : List.of(senderRef, withinRef);
        return loop.<Hops>call(() -> locator.run(
                        named,
                        grant,
                        replica -> replica.current().thenApply(state -> {
                            Forest forest = state.forest();
                            Bus sender = forest.require(senderRef, grant);
                            Bus top = withinRef == null ? sender.root() : Route.top(sender, withinRef, forest, grant);
                            Route route = Route.of(sender, top);
                            return hops(route, route.arrivalMicros(size, forest), grant);
                        })))
                .publishOn(Schedulers.parallel());
    }

    @Operation(summary = "Trace a message", tags = ApiDocument.RECEIVE)
    @ApiResponse(
            responseCode = "200",
            description = "Each bus reached and when, what is pending, what was dropped and why")
    @ApiResponse(responseCode = "404", description = "No such message is kept")
    @GetMapping("/v1/messages/{id}")
    Mono<Trace> readTrace(
            @Needs({BUS_SUBSCRIBE, BUS_PUBLISH, BUS_ADMIN, SERVICE}) Caller caller,
            @Parameter(
                            description = "A message's id, or latest for the last one that this router has seen",
                            example = "latest")
                    @PathVariable
                    String id) {
        return loop.<Trace>call(() -> locator.survey()
                        .thenCompose(survey -> find(id.equals("latest") ? replicas.latestMessageId() : id, survey)))
                .publishOn(Schedulers.parallel())
                .doOnNext(trace -> trace.narrowTo(Grants.of(caller)));
    }

    private static Hops hops(Route route, long[] arrivalMicros, Grant grant) {
        List<Hop> hops = new ArrayList<>();
        for (int stop = 1; stop < arrivalMicros.length; stop++) {
            BusPath from = route.before(stop).path();
            BusPath to = route.stops().get(stop).path();
            if (grant.covers(to)) {
                String direction = to.isPrefixOf(from) ? "up" : "down";
                hops.add(new Hop(from.text(), to.text(), direction, JsonEncoder.millis(arrivalMicros[stop])));
            }
        }
        return new Hops(hops);
    }

    /** An id names no partition, but no two partitions have an epoch in common, so at most one has the message. */
    private static CompletableFuture<Trace> find(String id, Survey survey) {
        Cursor place = Cursor.read(id);
        if (place == null) {
            throw notKept(id);
        }
        List<Replica> inEpoch = survey.reached().stream()
                .filter(replica -> replica.state().epoch().equals(place.epoch()))
                .toList();
        CompletableFuture<Optional<Trace>> found = CompletableFuture.completedFuture(Optional.empty());
        for (Replica replica : inEpoch.isEmpty() ? survey.reached() : inEpoch) {
            found = found.thenCompose(
                    trace -> trace.isPresent() ? CompletableFuture.completedFuture(trace) : findIn(replica, id, place));
        }
        return found.thenApply(trace -> trace.orElseThrow(() -> {
            survey.requireComplete();
            return notKept(id);
        }));
    }

    private static CompletableFuture<Optional<Trace>> findIn(Replica replica, String id, Cursor place) {
        if (place.entry() < 1 || place.entry() > replica.state().lastEntry()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return replica.redis()
                .simulatedMessage(id)
                .thenCompose(message -> message.isPresent()
                        ? CompletableFuture.completedFuture(message.map(Trace::of))
                        : findInLog(replica, id, place));
    }

    private static CompletableFuture<Optional<Trace>> findInLog(Replica replica, String id, Cursor place) {
        int index = Positions.index(place.position());
        return replica.dispatcher()
                .history()
                .read(place.entry())
                .thenApply(chunk -> chunk.batches().stream()
                        .findFirst()
                        .filter(batch -> index >= 1
                                && index <= batch.size()
                                && batch.id(index).equals(id))
                        .filter(batch -> batch.logged(index).envelope().size() == 0)
                        .map(batch -> Trace.of(batch, index, replica.state().forest())));
    }

    private static Refusal notKept(String id) {
        return Refusal.notFound("No message " + Refusal.quote(id) + " is kept. Use the 'id' of a recent publish.");
    }
}
