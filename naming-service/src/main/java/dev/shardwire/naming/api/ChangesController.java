package dev.shardwire.naming.api;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.naming.sync.Catchup;
import dev.shardwire.naming.sync.Reservation;
import dev.shardwire.naming.sync.SyncFrames;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.redis.StateLoop;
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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The feed: what a socket's {@code sync} frames say, one whole sync at a time. */
@RestController
class ChangesController {
    /** How long a stale replica holds a poll. With no wait at all, pollers would spin. */
    private static final long STALE_WAIT_MS = 1_000;

    private final Replica replica;
    private final Inputs inputs;
    private final Answers answers;
    private final Listings listings;
    private final Feeds feeds;
    private final StateLoop loop;

    ChangesController(Replica replica, Inputs inputs, Answers answers, Listings listings, Feeds feeds, StateLoop loop) {
        this.replica = replica;
        this.inputs = inputs;
        this.answers = answers;
        this.listings = listings;
        this.feeds = feeds;
        this.loop = loop;
    }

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
        Changes changes = new Changes(inputs.watchOfQuery(caller, service), Access.memoryOwner(caller, exchange));
        return feeds.serve(exchange, caller, cursor == null ? null : eventId(cursor), wait, changes)
                .doFinally(signal -> changes.reservation.close());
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

    private final class Changes implements Feed {
        private final Watch watch;
        private final Object memoryOwner;
        private final Reservation reservation;

        /** What the last page said, so that a stream hears when it changes. */
        private @Nullable Boolean toldStale;

        Changes(Watch watch, Object memoryOwner) {
            this.watch = watch;
            this.memoryOwner = memoryOwner;
            this.reservation = listings.reservationOf(memoryOwner);
        }

        @Override
        public Mono<Page> read(@Nullable String eventId, Duration wait) {
            // The page before this one has been written.
            reservation.release();
            return listings.inTurn(reservation, answers.ask(sink -> {
                Cursor cursor = cursorOf(eventId);
                if (cursor == null || replica.registry().hasReached(cursor)) {
                    answerOrWait(cursor, wait, sink);
                } else {
                    replica.catchUp(
                            memoryOwner,
                            () -> Answers.guarded(sink, () -> answerOrWait(cursor, wait, sink)),
                            sink::error);
                }
            }));
        }

        private void answerOrWait(@Nullable Cursor cursor, Duration wait, MonoSink<Page> sink) {
            Catchup catchup = Catchup.since(cursor, replica.registry(), watch);
            if (wait.isZero() || isNews(catchup)) {
                sink.success(pageIfRoom(catchup));
                return;
            }
            Runnable answer = () -> Answers.guarded(
                    sink, () -> sink.success(pageIfRoom(Catchup.since(catchup.cursor(), replica.registry(), watch))));
            Runnable stopWaiting = replica.watchers().awaitNews(watch, memoryOwner, answer);
            boolean mustSayStale = replica.isStale() && toldStale == null;
            long waitMs = mustSayStale ? Math.min(wait.toMillis(), STALE_WAIT_MS) : wait.toMillis();
            Future<?> deadline = loop.eventLoop().schedule(answer, waitMs, MILLISECONDS);
            sink.onDispose(() -> loop.execute(() -> {
                deadline.cancel(false);
                stopWaiting.run();
            }));
        }

        private boolean isNews(Catchup catchup) {
            return !catchup.isEmptyDelta() || (toldStale != null && toldStale != replica.isStale());
        }

        private @Nullable Page pageIfRoom(Catchup catchup) {
            return new Sized<>(SyncFrames.weigh(catchup), () -> page(catchup)).makeIn(reservation);
        }

        private Page page(Catchup catchup) {
            boolean isEmpty = !isNews(catchup);
            toldStale = replica.isStale();
            return new Page(replica.watchers().framesOf(catchup).whole(), eventId(catchup.cursor()), isEmpty);
        }
    }
}
