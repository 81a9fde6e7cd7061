package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.queue.WorkQueues;
import dev.shardwire.bus.redis.RedisQueues;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Shows and deletes work queues. They are made by a {@code subscribe} with {@code queue}. */
@RestController
record QueueController(StateLoop loop, Replicas replicas, Locator locator, Limits limits) {
    private static final int MAX_LIMIT = 10_000;

    @Schema(name = "Queue")
    record QueueView(
            @Schema(example = "/ship") String bus,
            @Schema(example = "repairs") String queue,
            @Schema(example = "hull.>") String pattern,

            @Schema(description = "Jobs that have not been acknowledged, the held ones included", example = "12")
            long depth,

            @Schema(description = "Jobs that members are working on", example = "4")
            long held,

            @Schema(description = "On all routers", example = "2")
            long members,

            @Schema(description = "What its jobs count as", example = "4200")
            long bytes) {}

    record Queues(
            List<QueueView> queues,

            @Schema(description = "How many there are without the limit")
            int total) {}

    private record Located(Replica replica, Bus bus) {
        Collection<WorkQueue> queues() {
            return replica.state().queues().on(bus.id());
        }
    }

    @Operation(summary = "List the work queues, by bus and name", tags = ApiDocument.RECEIVE)
    @GetMapping("/v1/queues")
    Mono<Queues> listQueues(
            @Needs({Scopes.BUS_SUBSCRIBE, Scopes.BUS_PUBLISH, Scopes.BUS_ADMIN, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "A path or an id: only the queues of that bus", example = "/ship")
                    @RequestParam(required = false)
                    @Nullable
                    String bus,
            @Parameter(description = "Only the first so many, up to 10,000") @RequestParam(defaultValue = "1000")
                    int limit) {
        Fields.requireLimit(limit, MAX_LIMIT);
        BusRef ref = Fields.optionalBus("bus", bus, limits);
        Grant grant = Grants.of(caller);
        return loop.<Queues>call(() -> (ref == null
                                ? replicas.current().thenApply(all -> busesWithQueues(all, grant))
                                : locator.read(ref, grant, (replica, found) -> List.of(new Located(replica, found))))
                        .thenCompose(buses -> list(buses, limit)))
                // Writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel());
    }

    @Operation(
            summary = "Delete a work queue",
            description = "Its members end with queue-gone, and each of its jobs is announced by bus.dropped.",
            tags = ApiDocument.RECEIVE)
    @ApiResponse(responseCode = "204", description = "The bus has no such queue now")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/queues")
    Mono<Void> deleteQueue(
            @Needs({Scopes.BUS_ADMIN, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(example = "repairs") @RequestParam String queue) {
        BusRef ref = Fields.bus("bus", bus, limits);
        String name = limits.name("queue", queue);
        return loop.call(() -> locator.read(
                                ref, Grants.of(caller), (replica, found) -> delete(replica, found.id(), name, caller))
                        .thenCompose(Function.identity()))
                .then();
    }

    /** A full Redis would refuse a write that removes nothing. */
    private static CompletableFuture<Boolean> delete(Replica replica, String busId, String name, Caller caller) {
        WorkQueues queues = replica.state().queues();
        if (queues.find(busId, name) != null) {
            return replica.committer().editQueues(Grants.pendingWrites(caller), edit -> edit.delete(busId, name));
        }
        if (queues.on(busId).stream().anyMatch(queue -> queue.name().equals(name))) {
            throw Refusal.badRequest("This queue goes with its MQTT sessions. End them with DELETE /v1/mqtt/sessions.");
        }
        return CompletableFuture.completedFuture(false);
    }

    private static List<Located> busesWithQueues(List<Replica> all, Grant grant) {
        return all.stream()
                .flatMap(replica -> replica.state().queues().buses().map(bus -> new Located(replica, bus)))
                .filter(located -> grant.covers(located.bus.path()))
                .sorted(Comparator.comparing(located -> located.bus.path().text()))
                .toList();
    }

    private static CompletableFuture<Queues> list(List<Located> buses, int limit) {
        Map<Replica, List<WorkQueue>> shown = new HashMap<>();
        Map<WorkQueue, String> paths = new LinkedHashMap<>();
        for (Located located : buses) {
            located.queues().stream().limit(limit - paths.size()).forEach(queue -> {
                shown.computeIfAbsent(located.replica, first -> new ArrayList<>())
                        .add(queue);
                paths.put(queue, located.bus.path().text());
            });
        }
        int total = buses.stream().mapToInt(located -> located.queues().size()).sum();
        Map<WorkQueue, RedisQueues.Figures> figures = new HashMap<>();
        return CompletableFuture.allOf(shown.entrySet().stream()
                        .map(part -> readInto(figures, part.getKey(), part.getValue()))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> new Queues(
                        paths.entrySet().stream()
                                .map(one ->
                                        view(one.getKey(), one.getValue(), requireNonNull(figures.get(one.getKey()))))
                                .toList(),
                        total));
    }

    private static CompletableFuture<?> readInto(
            Map<WorkQueue, RedisQueues.Figures> figures, Replica replica, List<WorkQueue> queues) {
        return replica.queues().figuresOf(queues).thenAccept(read -> {
            for (int i = 0; i < queues.size(); i++) {
                figures.put(queues.get(i), read.get(i));
            }
        });
    }

    private static QueueView view(WorkQueue queue, String bus, RedisQueues.Figures figures) {
        return new QueueView(
                bus,
                queue.name(),
                String.join(", ", queue.patterns()),
                figures.depth(),
                figures.held(),
                figures.members(),
                figures.bytes());
    }
}
