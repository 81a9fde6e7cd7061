package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER;
import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;
import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.call.CallRefused;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.Map;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
record RequestController(PeerAccess access, SendReader reader, BanGuard bans, GroupAccess groups, Unqueued unqueued) {
    /** Describes the body that {@link SendReader} reads. */
    @Schema(example = Examples.REQUEST)
    record NewRequest(
            @Schema(
                    requiredMode = REQUIRED,
                    description = "A connected peer's id, or the path of a bus that servers serve")
            String target,

            @Schema(requiredMode = REQUIRED) String prefix,

            @Schema(requiredMode = REQUIRED, description = "Any JSON value")
            Object data,

            @Schema(description = "How long to wait for the reply, from 1 to 60,000; 5,000 if left out")
            Integer timeoutMs) {}

    /** Only describes the response, which passes the responder's bytes on. */
    record CallReply(
            @Schema(description = "As the responder sent it")
            Object data) {}

    @Operation(
            tags = "Messages",
            summary = "Call a peer or a bus's servers, and wait for the reply",
            description = "A responder needs a WebSocket. Until there is one, this answers 404 `no-responder`.",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content =
                                    @Content(
                                            mediaType = "application/json",
                                            schema = @Schema(implementation = NewRequest.class))))
    @ApiResponse(
            responseCode = "200",
            description = "The reply",
            content = @Content(schema = @Schema(implementation = CallReply.class)))
    @ApiResponse(responseCode = "404", description = "`no-responder`, or `not-found` for the bus")
    @ApiResponse(
            responseCode = "422",
            description = "`responder-error`",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_PROBLEM_JSON_VALUE,
                            schema = @Schema(implementation = CallRefused.class)))
    @ApiResponse(responseCode = "429", description = "`too-many` or `queue-full`; the call has not started")
    @ApiResponse(responseCode = "503", description = "`unavailable`; the call may have started")
    @ApiResponse(responseCode = "504", description = "`timeout`; the call may have started")
    @PostMapping("/v1/peers/{id}/requests")
    Mono<Void> request(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @RequestBody Frame body,
            ServerWebExchange exchange) {
        String sender = access.self(caller, "id", id);
        SendRequest call = reader.readCall(caller, sender, body, /* isOnSocket= */ false);
        Deadline deadline = Deadline.read(body);

        return bans.sending(
                        caller,
                        sender,
                        standing -> groups.allow(
                                        caller, call.envelope(), GroupAccess.Use.CALL, standing.roles(), path -> null)
                                .thenCompose(rights -> unqueued.call(call.with(rights), deadline)))
                .flatMap(data -> Responses.writeJson(exchange.getResponse(), Json.bytes(Map.of("data", data))));
    }
}
