package dev.shardwire.bus.api;

import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.wire.Limits;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
record FeedController(StateLoop loop, Locator locator, JsonEncoder encoder, Limits limits, Feeds feeds) {
    private static final int MAX_LIMIT = 10_000;

    /** Only describes the response, which is put together from bytes that subscribers share. */
    record Messages(
            List<Message> messages,
            @Schema(description = "The next call's after") String cursor,

            @Schema(description = "Whether messages since the cursor given may be missing")
            boolean missed,

            @Schema(description = "Without after: no message since this time is missing") @Nullable
            Instant completeSince,

            @Schema(description = "Without after: whether the bus may have had earlier messages, which are gone")
            @Nullable
            Boolean erased) {}

    record Message(
            String id,
            String cursor,
            String topic,
            String sender,
            String bus,
            double size,

            @Schema(description = "Of the publisher's token") @Nullable
            String subject,

            @Nullable Map<String, String> headers,
            @Nullable Integer retain,
            Object data) {}

    @Operation(
            summary = "Read the messages that reached a bus",
            description = "With Accept: text/event-stream, the same pages come as a stream.",
            tags = ApiDocument.RECEIVE)
    @ApiResponse(
            responseCode = "200",
            description = "A page, oldest first",
            content = @Content(schema = @Schema(implementation = Messages.class)))
    @GetMapping("/v1/messages")
    Mono<Void> readMessages(
            @Needs({Scopes.BUS_SUBSCRIBE, Scopes.SERVICE}) Caller caller,
            @Parameter(description = "A path or an id", example = "/ship") @RequestParam String bus,
            @Parameter(description = "* matches one token, and a final > one or more") @RequestParam(defaultValue = ">")
                    String pattern,
            @Parameter(description = "A cursor, or now. Without it, from the oldest message kept")
                    @RequestParam(required = false)
                    @Nullable
                    String after,
            @Parameter(description = "Messages in one page") @RequestParam(defaultValue = "100") int limit,
            @Parameter(description = "Seconds to wait for a message, at most 60") @RequestParam(defaultValue = "0")
                    double wait,
            ServerWebExchange exchange) {
        Fields.requireLimit(limit, MAX_LIMIT);
        BusFeed.Query query = new BusFeed.Query(
                Fields.bus("bus", bus, limits),
                Topics.pattern(pattern, limits),
                limit,
                caller.subject(),
                Grants.of(caller));
        return feeds.serve(exchange, caller, after, wait, loop.eventLoop(), new BusFeed(locator, encoder, query));
    }
}
