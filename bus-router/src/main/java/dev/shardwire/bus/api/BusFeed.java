package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The feed of one request. An event stream reads it many times, and stays with the bus that it first found. */
final class BusFeed implements Feed {
    private final Locator locator;
    private final JsonEncoder encoder;
    private final Query query;
    private @Nullable FeedPage latest;
    private @Nullable Found found;
    private boolean closed;

    /** The latest page's result while it has no news. Its subscription stays, so the log need not be read again. */
    private @Nullable CompletableFuture<Page> awaited;

    record Query(
            BusRef bus, String pattern, int limit, @Nullable String subject, Grant grant) {}

    private record Found(Replica replica, String busId) {}

    BusFeed(Locator locator, JsonEncoder encoder, Query query) {
        this.locator = locator;
        this.encoder = encoder;
        this.query = query;
    }

    @Override
    public CompletableFuture<Result> read(@Nullable String cursor, boolean mayWait) {
        if (latest != null && awaited != null) {
            return resultOf(latest, awaited, mayWait);
        }
        BiFunction<Bus, State, Start> start =
                cursor == null || cursor.isEmpty() ? (bus, state) -> Start.oldest(bus) : Fields.after(cursor);
        closeLatest();
        return withBus((replica, bus) -> {
                    if (closed) {
                        throw Refusal.unavailable("The read was given up.");
                    }
                    FeedPage page =
                            new FeedPage(replica.dispatcher(), encoder, query.subject, query.grant, query.limit);
                    latest = page;
                    return resultOf(page, page.read(query.pattern, bus, start.apply(bus, replica.state())), mayWait);
                })
                .thenCompose(Function.identity());
    }

    @Override
    public void close() {
        closed = true;
        closeLatest();
    }

    private void closeLatest() {
        if (latest != null) {
            latest.close();
        }
    }

    private CompletableFuture<Result> resultOf(FeedPage page, CompletableFuture<Page> read, boolean mayWait) {
        if (mayWait && !read.isDone()) {
            awaited = read;
            // No cursor, as the page knows where it is.
            return CompletableFuture.completedFuture(new NoNews(null, read.handle((done, failure) -> true)));
        }
        awaited = null;
        page.stopWaiting();
        return read.thenApply(Result.class::cast);
    }

    private <T> CompletableFuture<T> withBus(BiFunction<Replica, Bus, T> reader) {
        Found before = found;
        if (before == null) {
            return locator.read(query.bus, query.grant, (replica, bus) -> {
                found = new Found(replica, bus.id());
                return reader.apply(replica, bus);
            });
        }
        return before.replica.current().thenApply(state -> {
            Bus bus = state.forest().withId(before.busId);
            if (bus == null) {
                throw new Refusal(410, "bus-gone", "The bus no longer exists.");
            }
            query.grant.require("bus", bus.path());
            return reader.apply(before.replica, bus);
        });
    }
}
