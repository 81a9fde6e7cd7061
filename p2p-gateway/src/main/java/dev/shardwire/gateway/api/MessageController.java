package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER;
import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;
import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.gateway.routing.Homes;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
record MessageController(
        StateLoop loop,
        Limits limits,
        PeerAccess access,
        SendReader reader,
        BanGuard bans,
        GroupAccess groups,
        Homes homes,
        Unqueued unqueued) {
    /** Describes the body that {@link SendReader} reads. */
    @Schema(example = Examples.SEND)
    record Send(
            @Schema(description = "A peer's id, or a bus's path for a group. Only `network` needs one")
            String target,

            @Schema(requiredMode = REQUIRED) String prefix,

            @Schema(requiredMode = REQUIRED, description = "Any JSON value")
            Object data,

            @Schema(defaultValue = "BULK") Priority priority,

            @JsonProperty("interface")
            @Schema(
                    defaultValue = "network",
                    allowableValues = {"network", "relay", "print"})
            String via,

            @Schema(description = "A repeat by this sender within 5 minutes takes effect once")
            String key,

            @JsonProperty("transient") @Schema(description = "Stored nowhere, and only for a target that is connected")
            Boolean isTransient,

            @Schema(description = "A transient message's slot: it takes the place of one that still waits there")
            String replaces) {}

    @Operation(
            tags = "Messages",
            summary = "Send a value as a hosted peer",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content =
                                    @Content(
                                            mediaType = "application/json",
                                            schema = @Schema(implementation = Send.class))))
    @ApiResponse(
            responseCode = "200",
            description = "It was delivered, or printed",
            content = @Content(schema = @Schema(implementation = MessageStatus.class)))
    @ApiResponse(
            responseCode = "202",
            description = "It is still on its way after `wait`; or it is transient, and the answer has no fields",
            content = @Content(schema = @Schema(implementation = MessageStatus.class)))
    @ApiResponse(responseCode = "404", description = "`not-hosted` (the sender) or `peer-offline` (the target)")
    @ApiResponse(responseCode = "422", description = "`no-handler`")
    @ApiResponse(responseCode = "429", description = "`queue-full` or `inbox-full`")
    @ApiResponse(responseCode = "503", description = "`link-lost` or `unavailable`: repeat it with the same `key`")
    @PostMapping("/v1/peers/{id}/messages")
    Mono<ResponseEntity<Object>> sendMessage(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @Parameter(description = "Seconds to wait for the outcome, up to 60") @RequestParam(defaultValue = "5")
                    double wait,
            @RequestBody Frame body) {
        String sender = access.self(caller, "id", id);
        long waitMillis = Feeds.waitOf(wait).toMillis();
        SendRequest request = reader.read(caller, sender, body);
        return bans.sending(
                caller,
                sender,
                standing -> groups.allow(
                                caller, request.envelope(), GroupAccess.Use.SEND, standing.roles(), path -> null)
                        .thenCompose(rights -> send(request.with(rights), waitMillis)));
    }

    @Operation(tags = "Messages", summary = "Show how far a posted message has come")
    @ApiResponse(responseCode = "200", description = "Its state, kept for 10 minutes after its outcome")
    @ApiResponse(responseCode = "404", description = "This peer posted no such message")
    @GetMapping("/v1/peers/{id}/messages/{messageId}")
    Mono<MessageStatus> readMessageStatus(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @Parameter(description = "The `id` that the POST returned") @PathVariable String messageId) {
        String sender = access.self(caller, "id", id);
        String message = limits.name("messageId", messageId);
        return bans.reading(caller, sender, () -> loop.call(() -> homes.status(sender, message)));
    }

    private CompletableFuture<ResponseEntity<Object>> send(SendRequest request, long waitMillis) {
        if (request.isTransient()) {
            return unqueued.sendTransient(request)
                    .thenApply(sent -> ResponseEntity.accepted().body(Map.of()));
        }
        return homes.post(request, waitMillis)
                .thenApply(status -> ResponseEntity.status(status.state() == MessageStatus.State.SENDING ? 202 : 200)
                        .body(status));
    }
}
