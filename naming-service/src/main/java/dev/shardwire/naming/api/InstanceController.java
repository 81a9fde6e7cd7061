package dev.shardwire.naming.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
@RequestMapping(InstanceController.PATH)
record InstanceController(RegistryService registry, Inputs inputs) {
    static final String PATH = "/v1/services/{service}/instances/{id}";

    private static final String EXAMPLE = """
            {"addresses": ["10.0.0.7:7000"], "metadata": {"region": "eu"}, "ttlSeconds": 600}""";
    private static final byte[] STALE = "{\"stale\":true}".getBytes(UTF_8);

    /** Describes the answer to a PUT, which is written from the entry's own bytes. */
    record Lease(
            @JsonUnwrapped Entry entry,

            @Schema(description = "Null if the entry never expires") @Nullable
            Instant expiresAt) {}

    @Schema(name = "StatusOverride")
    record OverrideBody(
            @Schema(description = "`draining`; or null or `up`, which end the override", nullable = true) @Nullable
            Status status) {}

    @PutMapping
    @Operation(
            tags = ApiDocument.REGISTER,
            summary = "Register an instance, or renew its lease",
            description = "Repeating the same call renews the lease and changes nothing else."
                    + " A call for an id that has another owner wins. What a read returns may be sent back.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content = @Content(mediaType = "application/json", examples = @ExampleObject(EXAMPLE))))
    @ApiResponse(
            responseCode = "201",
            description = "Registered",
            content = @Content(schema = @Schema(implementation = Lease.class)))
    @ApiResponse(
            responseCode = "200",
            description = "Renewed or changed",
            content = @Content(schema = @Schema(implementation = Lease.class)))
    @ApiResponse(
            responseCode = "409",
            description =
                    "`not-unique`: the service must have one instance. `not-permanent`: a socket's entry would never expire")
    Mono<Void> register(
            @Needs({Scopes.NAMING_WRITE, Scopes.SERVICE}) Caller caller,
            @PathVariable @Parameter(example = "zone") String service,
            @PathVariable @Parameter(example = "zone-1") String id,
            @RequestBody InstanceBody body,
            ServerWebExchange exchange) {
        Details details = inputs.leased(writable(caller, service, id), body);
        Cursor copied = inputs.cursor(body.epoch(), body.revision());
        return registry.register(Access.memoryOwner(caller, exchange), details, copied, body.unique() != null)
                .flatMap(done ->
                        write(exchange, done.isNew() ? HttpStatus.CREATED : HttpStatus.OK, lease(done.instance())));
    }

    @GetMapping
    @Operation(
            tags = ApiDocument.LOOK_UP,
            summary = "Read one instance",
            description = "Sees every write acknowledged so far, by any replica. A replica that is cut off from Redis"
                    + " adds `stale: true` to an entry that it knows, and answers 503 for one that it does not.")
    @ApiResponse(
            responseCode = "200",
            description = "The entry",
            content = @Content(schema = @Schema(implementation = Entry.class)))
    @ApiResponse(responseCode = "404", description = "It is not registered")
    Mono<Void> readInstance(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @PathVariable @Parameter(example = "zone") String service,
            @PathVariable @Parameter(example = "zone-1") String id,
            ServerWebExchange exchange) {
        InstanceId instanceId = inputs.instanceId(service, id);
        Access.requireRead(caller, instanceId.service());
        return registry.lookUp(Access.memoryOwner(caller, exchange), instanceId).flatMap(found -> {
            Instance held = found.instance();
            if (held == null) {
                throw Ownership.notFound(instanceId);
            }
            return write(exchange, HttpStatus.OK, found.stale() ? Json.merge(held.json(), STALE) : held.json());
        });
    }

    @PatchMapping
    @Operation(
            tags = ApiDocument.DRAIN,
            summary = "Drain an instance, or end that",
            description =
                    "Overrides the status and nothing else, until the entry ends or a `status` of null is sent. The owner's client is told.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            content =
                                    @Content(
                                            mediaType = "application/json",
                                            schema = @Schema(implementation = OverrideBody.class),
                                            examples = @ExampleObject("{\"status\": \"draining\"}"))))
    @ApiResponse(
            responseCode = "200",
            description = "The entry",
            content = @Content(schema = @Schema(implementation = Entry.class)))
    @ApiResponse(responseCode = "404", description = "It is not registered")
    Mono<Void> overrideStatus(
            @Needs({Scopes.NAMING_WRITE, Scopes.SERVICE}) Caller caller,
            @PathVariable @Parameter(example = "zone") String service,
            @PathVariable @Parameter(example = "zone-1") String id,
            @RequestBody Frame body,
            ServerWebExchange exchange) {
        InstanceId instanceId = writable(caller, service, id);
        boolean drained = body.as(OverrideBody.class).status() == Status.DRAINING;
        if (body.raw("status") == null) {
            throw Refusal.badRequest("'status' is required: \"draining\" to drain, or null to end that.");
        }
        return registry.override(Access.memoryOwner(caller, exchange), instanceId, drained)
                .flatMap(held -> write(exchange, HttpStatus.OK, held.json()));
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(tags = ApiDocument.UNREGISTER, summary = "Unregister an instance, leaving a tombstone")
    @ApiResponse(responseCode = "204", description = "Unregistered")
    @ApiResponse(responseCode = "404", description = "It is not registered")
    Mono<Void> unregister(
            @Needs({Scopes.NAMING_WRITE, Scopes.SERVICE}) Caller caller,
            @PathVariable @Parameter(example = "zone") String service,
            @PathVariable @Parameter(example = "zone-1") String id,
            ServerWebExchange exchange) {
        return registry.remove(Access.memoryOwner(caller, exchange), writable(caller, service, id));
    }

    private InstanceId writable(Caller caller, String service, String id) {
        InstanceId instanceId = inputs.instanceId(service, id);
        Access.requireWrite(caller, instanceId.service());
        return instanceId;
    }

    /** Straight to the response: content negotiation would cost a renewal more than Redis does. */
    private static Mono<Void> write(ServerWebExchange exchange, HttpStatus status, byte[] json) {
        var response = exchange.getResponse();
        response.setStatusCode(status);
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        response.getHeaders().setContentLength(json.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(json)));
    }

    private static byte[] lease(Instance instance) {
        long expiresAtMs = System.currentTimeMillis() + instance.details().ttlSeconds() * 1000L;
        String expiresAt = instance.hasLease() ? "\"" + Instant.ofEpochMilli(expiresAtMs) + "\"" : "null";
        return Json.merge(instance.json(), ("{\"expiresAt\":" + expiresAt + "}").getBytes(UTF_8));
    }
}
