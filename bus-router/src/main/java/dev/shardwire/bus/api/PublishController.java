package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.placement.Locator;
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
import java.util.List;
import java.util.Map;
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

    /** Only describes the body: {@link PublishReader} reads it. */
    record NewMessage(
            @Schema(description = "A path or an id", requiredMode = Schema.RequiredMode.REQUIRED)
            String bus,

            @Schema(description = "Tokens separated by dots", requiredMode = Schema.RequiredMode.REQUIRED)
            String topic,

            @Schema(description = "Any JSON value, delivered as sent", requiredMode = Schema.RequiredMode.REQUIRED)
            Object data,

            @Schema(description = "Above 0 for simulated data") @Nullable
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
            Integer retain) {}

    record Accepted(
            @Schema(example = "01a3185c5000-5f0c2e9a.12.1") String id) {}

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
                                @ExampleObject(name = "several", value = "[" + REAL + "," + SIMULATED + "]")
                            }))
    @ApiResponse(
            responseCode = "202",
            description = "In the log or, for simulated data, scheduled",
            content = @Content(schema = @Schema(implementation = Accepted.class)))
    @ApiResponse(responseCode = "409", description = "different-worlds")
    @ApiResponse(responseCode = "429", description = "bus-congested or too-many")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/v1/messages")
    Mono<Object> publish(@Needs({Scopes.BUS_PUBLISH, Scopes.SERVICE}) Caller caller, @RequestBody Frames body) {
        List<Publish> publishes = read(body);
        Submission.Author author = Grants.author(caller);
        List<BusRef> named = new ArrayList<>(publishes.size());
        publishes.forEach(publish -> named.addAll(publish.address().refs()));
        return loop.<List<String>>call(() -> locator.run(
                        named,
                        author.grant(),
                        replica -> replica.committer().publish(publishes, author, Grants.pendingWrites(caller))))
                .map(ids -> body.isArray() ? ids.stream().map(Accepted::new).toList() : new Accepted(ids.get(0)));
    }

    private List<Publish> read(Frames body) {
        PublishReader reader = new PublishReader(limits);
        List<Publish> publishes = new ArrayList<>();
        for (Frame frame : body.list()) {
            try {
                frame.allowOnly(PublishReader.FIELDS);
                publishes.add(reader.read(frame));
            } catch (Refusal refusal) {
                String place = body.isArray() ? "At index " + publishes.size() + ": " : "";
                throw new Refusal(refusal.status(), refusal.code(), place + refusal.detail());
            }
        }
        return publishes;
    }
}
