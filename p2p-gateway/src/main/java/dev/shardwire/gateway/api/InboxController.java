package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER;
import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.redis.Inboxes;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

@RestController
record InboxController(
        StateLoop loop, Limits limits, PeerAccess access, BanGuard bans, Inboxes inboxes, Pools pools, Feeds feeds) {
    /** Only describes the response, which {@link InboxFeed} puts together. */
    record InboxPage(
            @Schema(description = "Each `{id, sender, prefix, data, cursor}`")
            List<RawJson> messages,

            @Schema(description = "Pass it as `after` to read on, and as `upTo` to acknowledge")
            String cursor,

            @Schema(description = "Whether messages may have been lost since `after` was given")
            boolean missed) {}

    @Operation(
            tags = "Inbox",
            summary = "Read an inbox",
            description = "A long poll, or with `Accept: text/event-stream` a stream of the same pages.")
    @ApiResponse(
            responseCode = "200",
            description = "The unacknowledged messages that follow `after`",
            content = @Content(schema = @Schema(implementation = InboxPage.class)))
    @ApiResponse(responseCode = "404", description = "`not-hosted`")
    @GetMapping("/v1/peers/{id}/inbox")
    Mono<Void> readInbox(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            ServerWebExchange exchange,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @Parameter(description = "A cursor; without it, from the oldest") @RequestParam(required = false) @Nullable
                    String after,
            @Parameter(description = "Only messages with this prefix") @RequestParam(required = false) @Nullable
                    String prefix,
            @RequestParam(defaultValue = "100") int limit,
            @Parameter(description = "Seconds to wait for a message, up to 60") @RequestParam(defaultValue = "0")
                    double wait) {
        String peer = access.self(caller, "id", id);
        var query = new InboxFeed.Query(
                peer,
                Handlers.filterOf(prefix, limits),
                Paging.limit(limit),
                Feeds.wantsEventStream(exchange.getRequest()));
        return bans.reading(
                caller,
                peer,
                () -> feeds.serve(
                        exchange,
                        caller,
                        after,
                        wait,
                        loop.eventLoop(),
                        new InboxFeed(loop, inboxes, pools.unwritten(), query)));
    }

    @Operation(tags = "Inbox", summary = "Acknowledge messages, which removes them")
    @ApiResponse(responseCode = "204", description = "The messages up to the cursor are gone")
    @ApiResponse(responseCode = "404", description = "`not-hosted`")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/peers/{id}/inbox")
    Mono<Void> acknowledge(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @Parameter(description = "The `cursor` of a page or a message") @RequestParam String upTo,
            @Parameter(description = "Only messages with this prefix") @RequestParam(required = false) @Nullable
                    String prefix) {
        String peer = access.self(caller, "id", id);
        InboxCursor cursor = InboxCursor.forAcknowledging(upTo, peer, Handlers.filterOf(prefix, limits));
        return bans.managing(caller, peer, () -> inboxes.acknowledge(cursor));
    }
}
