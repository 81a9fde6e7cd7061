package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Target;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
record PublishController(StateLoop loop, Locator locator, Limits limits) {
    private static final String REAL = """
            {"bus": "/ship/bridge", "topic": "hull.breach", "data": {"deck": 3}}""";
    private static final String SIMULATED = """
            {"bus": "/ship/bridge", "topic": "telemetry.engine", "data": {"rpm": 9000}, "size": 2000}""";

    private static final String RETAINED = """
            {"bus": "/ship/bridge", "topic": "status.shields", "data": 80, "retain": 1, "headers": {"unit": "%"}}""";

    private static final String TRANSIENT = """
            {"bus": "/ship/bridge", "topic": "position", "data": {"x": 4, "y": 2}, "transient": true, "replaces": "pilot"}""";

    /** Only describes the body: {@link PublishReader} reads it. */
    record NewMessage(
            @Schema(description = "A path or an id", requiredMode = Schema.RequiredMode.REQUIRED)
            String bus,

            @Schema(description = "Tokens separated by dots", requiredMode = Schema.RequiredMode.REQUIRED)
            String topic,

            @Schema(description = "Any JSON value, delivered as sent", requiredMode = Schema.RequiredMode.REQUIRED)
            Object data,

            @Schema(description = "Above 0 for simulated data. 0 stays real even in a world with sizeFromData")
            @Nullable
            Double size,

            @Schema(
                    description =
                            "The highest bus that the message climbs to: the root unless set, or its own bus for the topic p2p.group")
            @Nullable
            String within,

            @Schema(description = "A repeat on this bus within 5 minutes gets the first one's id") @Nullable
            String key,

            @Schema(description = "Strings that go with the data, 4 KiB in all") @Nullable
            Map<String, String> headers,

            @Schema(description = "Keeps the last so many of this topic on this bus, up to 1,000") @Nullable
            Integer retain,

            @Schema(name = "transient", description = "Stored nowhere, and delivered at most once, to sockets")
            @Nullable
            Boolean isTransient,

            @Schema(
                    description =
                            "A slot: this transient message replaces one of it that still waits for a slow reader")
            @Nullable
            String replaces) {}

    record Accepted(
            @Schema(description = "None for a transient message", example = "01a3185c5000-5f0c2e9a.12.1") @Nullable
            String id) {}

    @Operation(
            summary = "Publish a message, or an array of them",
            description =
                    "An array stays in one world. It is published in order, whole or not at all, and answered with an array.",
            tags = ApiDocument.PUBLISH)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            schema = @Schema(implementation = NewMessage.class),
                            examples = {
                                @ExampleObject(name = "real", value = REAL),
                                @ExampleObject(name = "simulated", value = SIMULATED),
                                @ExampleObject(name = "retained", value = RETAINED),
                                @ExampleObject(name = "transient", value = TRANSIENT),
                                @ExampleObject(name = "several", value = "[" + REAL + "," + SIMULATED + "]")
                            }))
    @ApiResponse(
            responseCode = "202",
            description = "In the log; simulated data is scheduled, and a transient message is on its way",
            content = @Content(schema = @Schema(implementation = Accepted.class)))
    @ApiResponse(responseCode = "409", description = "different-worlds")
    @ApiResponse(responseCode = "429", description = "bus-congested or too-many")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/v1/messages")
    Mono<Object> publish(@Needs({Scopes.BUS_PUBLISH, Scopes.SERVICE}) Caller caller, @RequestBody Frames body) {
        List<TransientPublish> unstored = new ArrayList<>();
        List<Publish> publishes = read(caller, body, unstored);
        Submission.Author author = Grants.author(caller);
        List<BusRef> named = new ArrayList<>(publishes.size());
        publishes.forEach(publish -> named.addAll(publish.address().refs()));
        Mono<List<Accepted>> accepted = unstored.isEmpty()
                ? loop.<List<String>>call(() -> locator.run(
                                named,
                                author.grant(),
                                replica ->
                                        replica.committer().publish(publishes, author, Grants.pendingWrites(caller))))
                        .map(ids -> ids.stream().map(Accepted::new).toList())
                : loop.call(() -> send(unstored, named, caller));
        return accepted.map(all -> body.isArray() ? all : all.get(0));
    }

    /** @param unstored gets them too if they are transient */
    private List<Publish> read(Caller caller, Frames body, List<TransientPublish> unstored) {
        PublishReader reader = new PublishReader(limits, () -> caller);
        List<Publish> publishes = new ArrayList<>();
        for (Frame frame : body.list()) {
            try {
                frame.allowOnly(PublishReader.FIELDS);
                Publish publish = reader.read(frame);
                Optional.ofNullable(TransientPublish.of(publish, frame, limits)).ifPresent(unstored::add);
                if (!unstored.isEmpty() && unstored.size() <= publishes.size()) {
                    throw Refusal.badRequest("All of an array must be 'transient', or none of it.");
                }
                publishes.add(publish);
            } catch (Refusal refusal) {
                throw body.isArray() ? Fields.atIndex(publishes.size(), refusal) : refusal;
            }
        }
        return publishes;
    }

    /** Asks Redis only if this router's trees would refuse one of them. */
    private CompletableFuture<List<Accepted>> send(List<TransientPublish> all, List<BusRef> named, Caller caller) {
        Submission.Author author = Grants.author(caller);
        Function<Replica, List<Target>> targetsIn = replica -> all.stream()
                .map(one -> replica.relay().target(one.publish().address(), author.grant()))
                .toList();
        return locator.run(
                        named,
                        author.grant(),
                        replica -> CompletableFuture.completedFuture(replica)
                                .thenApply(targetsIn)
                                .exceptionallyCompose(
                                        refused -> replica.current().thenApply(state -> targetsIn.apply(replica))))
                .thenCompose(targets -> IntStream.range(0, all.size())
                                .anyMatch(
                                        i -> targets.get(i).simulates(all.get(i).publish()))
                        ? simulate(all, targets.get(0), caller)
                        : send(all, targets, author.subject()));
    }

    private static CompletableFuture<List<Accepted>> simulate(List<TransientPublish> all, Target first, Caller caller) {
        List<Publish> publishes = all.stream().map(TransientPublish::publish).toList();
        return first.relay()
                .committer()
                .publish(publishes, Grants.author(caller), Grants.pendingWrites(caller))
                .thenApply(ids -> ids.stream().map(Accepted::new).toList());
    }

    /** Requests have no socket, so all with one subject count as one publisher. */
    private static CompletableFuture<List<Accepted>> send(
            List<TransientPublish> all, List<Target> targets, String subject) {
        targets.forEach(target -> targets.get(0).sender().requireWorldOf(target.sender()));
        var sent = new CompletableFuture<List<Accepted>>();
        for (int i = 0; i < all.size(); i++) {
            Runnable done = i < all.size() - 1
                    ? () -> {}
                    : () -> sent.complete(Collections.nCopies(all.size(), new Accepted(null)));
            all.get(i).send(targets.get(i), subject, "http:" + subject, done);
        }
        return sent;
    }
}
