package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The feed of one request. An event stream reads it many times, and stays with the bus that it first found. */
final class BusFeed implements Feed {
    private final Replica replica;
    private final JsonEncoder encoder;
    private final Query query;
    private @Nullable FeedPage latest;
    private @Nullable String busId;

    /** The latest page's result while it has no news. Its subscription stays, so the log need not be read again. */
    private @Nullable CompletableFuture<Page> awaited;

    record Query(
            BusRef bus, String pattern, int limit, @Nullable String subject, Grant grant) {}

    BusFeed(Replica replica, JsonEncoder encoder, Query query) {
        this.replica = replica;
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
        close();
        FeedPage page = new FeedPage(replica.dispatcher(), encoder, query.subject, query.grant, query.limit);
        latest = page;
        return replica.current().thenCompose(state -> {
            Bus bus = bus(state);
            return resultOf(page, page.read(query.pattern, bus, start.apply(bus, state)), mayWait);
        });
    }

    @Override
    public void close() {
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

    private Bus bus(State state) {
        Bus bus = busId == null
                ? state.forest().require(query.bus, query.grant)
                : state.forest().withId(busId);
        if (bus == null) {
            throw new Refusal(410, "bus-gone", "The bus no longer exists.");
        }
        query.grant.require("bus", bus.path());
        busId = bus.id();
        return bus;
    }
}
