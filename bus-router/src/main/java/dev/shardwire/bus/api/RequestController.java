package dev.shardwire.bus.api;

import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Targets;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.bus.relay.PendingCall;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.call.CallRefused;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
record RequestController(StateLoop loop, Locator locator, Limits limits) {
    /** Only describes the body: {@link CallReader} reads it. */
    record NewRequest(
            @Schema(description = "A path or an id", requiredMode = Schema.RequiredMode.REQUIRED)
            String bus,

            @Schema(description = "Tokens separated by dots", requiredMode = Schema.RequiredMode.REQUIRED)
            String topic,

            @Schema(description = "Any JSON value, delivered as sent", requiredMode = Schema.RequiredMode.REQUIRED)
            Object data,

            @Schema(description = "The highest bus that the call climbs to") @Nullable
            String within,

            @Schema(description = "Strings that go with the data, 4 KiB in all") @Nullable
            Map<String, String> headers,

            @Schema(description = "How long to wait for the reply, from 1 to 60,000; 5,000 if left out") @Nullable
            Integer timeoutMs) {}

    /** Only describes the response, which passes the responder's bytes on. */
    record CallReply(
            @Schema(description = "As the responder sent it")
            Object data,

            @Nullable Map<String, String> headers) {}

    @Operation(
            summary = "Call one responder, and wait for its reply",
            description =
                    "A responder is a WebSocket that has sent serve. Until there is one, this answers 404 no-responder.",
            tags = ApiDocument.PUBLISH)
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            content =
                    @Content(
                            schema = @Schema(implementation = NewRequest.class),
                            examples =
                                    @ExampleObject(
                                            "{\"bus\": \"/ship/bridge\", \"topic\": \"shop.buy\", \"data\": {\"item\": \"sword\"}}")))
    @ApiResponse(
            responseCode = "200",
            description = "The reply",
            content = @Content(schema = @Schema(implementation = CallReply.class)))
    @ApiResponse(responseCode = "404", description = "no-responder, or not-found for the bus")
    @ApiResponse(
            responseCode = "422",
            description = "responder-error",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_PROBLEM_JSON_VALUE,
                            schema = @Schema(implementation = CallRefused.class)))
    @ApiResponse(responseCode = "429", description = "too-many; the call has not started")
    @ApiResponse(responseCode = "503", description = "unavailable; the call may have started")
    @ApiResponse(responseCode = "504", description = "timeout; the call may have started")
    @PostMapping("/v1/requests")
    Mono<Void> request(
            @Needs({Scopes.BUS_PUBLISH, Scopes.SERVICE}) Caller caller,
            @RequestBody Frame body,
            ServerWebExchange exchange) {
        var answer = new Answer();
        PendingCall call = new CallReader(limits, () -> caller).posted(body, Grants.author(caller), answer);
        return loop.<Outcome>call(() -> {
                    new Targets(locator).start(call, Grants.owner(caller, call));
                    return answer.outcome;
                })
                .doOnCancel(() -> loop.execute(() -> call.refuse(Refusal.unavailable("The caller has gone."))))
                .flatMap(outcome -> write(outcome, exchange.getResponse()));
    }

    private static Mono<Void> write(Outcome outcome, ServerHttpResponse response) {
        return outcome.kind() == Outcome.Kind.REPLIED
                ? Responses.writeJson(response, List.of(CallFrames.fieldsOf(outcome)))
                : Mono.error(CallReader.refusalOf(outcome));
    }

    private static final class Answer implements PendingCall.Listener {
        final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

        @Override
        public void answered(Outcome answer) {
            outcome.complete(answer);
        }

        @Override
        public void refused(Throwable why) {
            outcome.completeExceptionally(why);
        }
    }
}
