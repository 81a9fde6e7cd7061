package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.service.RegistryService.Changes;
import dev.shardwire.naming.sync.Reservation;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The feed: what a socket's {@code sync} frames say, one whole sync at a time. */
@RestController
record ChangesController(RegistryService registry, Inputs inputs, Listings listings, Feeds feeds) {
    /** How long a stale replica holds a poll. With no wait at all, pollers would spin. */
    private static final long STALE_WAIT_MS = 1_000;

    @GetMapping("/v1/changes")
    @Operation(
            tags = ApiDocument.FOLLOW,
            summary = "Get what changed since a cursor",
            description = "Without a cursor, or with one that the registry cannot continue from, the answer is a"
                    + " snapshot. Pass its `epoch` and `revision` to the next call."
                    + " `Accept: text/event-stream` streams the same syncs.")
    @ApiResponse(
            responseCode = "200",
            description = "One whole sync",
            content = @Content(mediaType = "application/json", schema = @Schema(implementation = Sync.class)))
    Mono<Void> readChanges(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @RequestParam(required = false) @Nullable String epoch,
            @RequestParam(required = false) @Nullable Long revision,
            @RequestParam(required = false) @Parameter(description = "Default: all but `p2p-peer`") @Nullable
                    List<String> service,
            @RequestParam(defaultValue = "0") @Parameter(description = "Seconds to wait for a change, at most 60")
                    double wait,
            ServerWebExchange exchange) {
        Cursor cursor = inputs.cursor(epoch, revision);
        Feed feed = new ChangesFeed(inputs.watchOfQuery(caller, service), Access.memoryOwner(caller, exchange));
        return feeds.serve(exchange, caller, cursor == null ? null : eventId(cursor), wait, registry.loop(), feed);
    }

    private static String eventId(Cursor cursor) {
        return cursor.epoch() + ":" + cursor.revision();
    }

    private @Nullable Cursor cursorOf(@Nullable String eventId) {
        if (eventId == null) {
            return null;
        }
        int colon = eventId.lastIndexOf(':');
        try {
            return inputs.cursor(eventId.substring(0, Math.max(0, colon)), Long.valueOf(eventId.substring(colon + 1)));
        } catch (NumberFormatException e) {
            throw Refusal.badRequest("'Last-Event-ID' must be the id of an event: epoch:revision.");
        }
    }

    private final class ChangesFeed implements Feed {
        private final Watch watch;
        private final Object memoryOwner;
        private final Reservation reservation;

        /** What the last page said, so that a stream hears when it changes. */
        private @Nullable Boolean toldStale;

        /** Whatever ends a wait is worth a page, even one without changes. */
        private boolean hasWaited;

        ChangesFeed(Watch watch, Object memoryOwner) {
            this.watch = watch;
            this.memoryOwner = memoryOwner;
            this.reservation = listings.reservationOf(memoryOwner);
        }

        @Override
        public CompletableFuture<Result> read(@Nullable String eventId, boolean mayWait) {
            reservation.release();
            Cursor cursor = cursorOf(eventId);
            Mono<Void> caughtUp = hasWaited ? Mono.empty() : registry.catchUpTo(memoryOwner, cursor);
            Mono<Result> attempt = registry.changes(watch, cursor).mapNotNull(found -> resultIfRoom(found, mayWait));
            return caughtUp.then(listings.inTurn(reservation, attempt))
                    .toFuture()
                    .<Result>thenApply(result -> requireNonNull(result));
        }

        @Override
        public void close() {
            reservation.close();
        }

        private @Nullable Result resultIfRoom(Changes found, boolean mayWait) {
            if (!mayWait || hasWaited || isNews(found)) {
                return new Sized<>(SyncFrames.weigh(found.catchup()), () -> page(found)).makeIn(reservation);
            }
            CompletableFuture<Boolean> news = registry.nextNews(memoryOwner, watch);
            if (found.stale() && toldStale == null) {
                registry.loop().schedule(() -> news.complete(true), STALE_WAIT_MS, MILLISECONDS);
            }
            hasWaited = true;
            return new NoNews(eventId(found.catchup().cursor()), news);
        }

        private boolean isNews(Changes found) {
            return !found.catchup().isEmptyDelta() || (toldStale != null && toldStale != found.stale());
        }

        private Page page(Changes found) {
            boolean isEmpty = !isNews(found);
            toldStale = found.stale();
            hasWaited = false;
            return new Page(
                    List.of(registry.encode(found.catchup())),
                    eventId(found.catchup().cursor()),
                    isEmpty);
        }
    }
}
