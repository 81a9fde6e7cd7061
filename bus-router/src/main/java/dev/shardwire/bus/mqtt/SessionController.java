package dev.shardwire.bus.mqtt;

import dev.shardwire.bus.api.ApiDocument;
import dev.shardwire.bus.api.Fields;
import dev.shardwire.bus.api.Grants;
import dev.shardwire.bus.mqtt.session.SessionStore;
import dev.shardwire.bus.mqtt.session.SessionStores;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.topology.BusRef;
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
import java.time.Instant;
import java.util.List;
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

/** Shows and ends the sessions of MQTT clients. */
@RestController
record SessionController(StateLoop loop, Locator locator, SessionStores stores, Limits limits) {
    private static final int MAX_LIMIT = 10_000;

    record MqttSession(
            @Schema(example = "sensor-7") String clientId,
            @Schema(description = "Of its token") @Nullable String subject,
            boolean connected,

            @Schema(description = "Whether it outlasts its connection")
            boolean persistent,

            @Schema(description = "Only while it is not connected") @Nullable
            Instant expiresAt) {}

    record MqttSessions(
            List<MqttSession> sessions,

            @Schema(description = "How many there are without the limit")
            long total) {}

    @Operation(summary = "List the MQTT sessions on a bus, by client id", tags = ApiDocument.MQTT)
    @GetMapping("/v1/mqtt/sessions")
    Mono<MqttSessions> listMqttSessions(
            @Needs(Scopes.BUS_ADMIN) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(description = "Only the first so many, up to 10,000") @RequestParam(defaultValue = "1000")
                    int limit) {
        Fields.requireLimit(limit, MAX_LIMIT);
        BusRef ref = Fields.bus("bus", bus, limits);
        return loop.call(() -> locator.read(
                                ref,
                                Grants.of(caller),
                                (replica, found) -> stores.of(replica).list(found.id(), limit))
                        .thenCompose(Function.identity()))
                // Writing a long list must not hold up deliveries.
                .publishOn(Schedulers.parallel())
                .map(listing -> new MqttSessions(
                        listing.sessions().stream().map(SessionController::view).toList(), listing.total()));
    }

    @Operation(
            summary = "End an MQTT session",
            description = "Its client is disconnected, its will is published, and what waited for it is dropped.",
            tags = ApiDocument.MQTT)
    @ApiResponse(responseCode = "204", description = "The bus has no session with this client id now")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/mqtt/sessions")
    Mono<Void> endMqttSession(
            @Needs(Scopes.BUS_ADMIN) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(example = "sensor-7") @RequestParam String clientId) {
        BusRef ref = Fields.bus("bus", bus, limits);
        if (clientId.isEmpty()) {
            throw Refusal.missing("clientId");
        }
        return loop.call(() -> locator.read(
                                ref,
                                Grants.of(caller),
                                (replica, found) -> stores.of(replica)
                                        .finish(found.id(), clientId)
                                        .thenApply(done -> true))
                        .thenCompose(Function.identity()))
                .then();
    }

    private static MqttSession view(SessionStore.Listed one) {
        Long expiresAt = one.expiresAtMillis();
        return new MqttSession(
                one.name().clientId(),
                one.name().subject().isEmpty() ? null : one.name().subject(),
                one.isConnected(),
                one.isPersistent(),
                expiresAt == null ? null : Instant.ofEpochMilli(expiresAt));
    }
}
