package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The feed of one request. An event stream reads it many times, and stays with the bus that it first found. */
final class BusFeed implements Feed {
    private final StateLoop loop;
    private final Replica replica;
    private final JsonEncoder encoder;
    private final Query query;
    private final AtomicReference<@Nullable FeedPage> latest = new AtomicReference<>();
    private @Nullable String busId;

    record Query(
            BusRef bus, String pattern, int limit, @Nullable String subject, Grant grant) {}

    BusFeed(StateLoop loop, Replica replica, JsonEncoder encoder, Query query) {
        this.loop = loop;
        this.replica = replica;
        this.encoder = encoder;
        this.query = query;
    }

    @Override
    public Mono<Page> read(@Nullable String cursor, Duration wait) {
        BiFunction<Bus, State, Start> start =
                cursor == null || cursor.isEmpty() ? (bus, state) -> Start.oldest(bus) : Fields.after(cursor);
        return Mono.defer(() -> {
                    FeedPage page =
                            new FeedPage(replica.dispatcher(), encoder, query.subject, query.grant, query.limit);
                    // The last page has been written by now, or its read was cancelled.
                    close(latest.getAndSet(page));
                    return loop.<FeedPage.Read>call(() -> replica.current().thenCompose(state -> {
                        Bus bus = bus(state);
                        return await(page, bus, start.apply(bus, state), wait);
                    }));
                })
                .map(read -> new Page(read.json(), read.cursor().toString(), read.isEmpty()));
    }

    /** Call when the response has ended. */
    void close() {
        close(latest.getAndSet(null));
    }

    private void close(@Nullable FeedPage page) {
        if (page != null) {
            loop.execute(page::close);
        }
    }

    private CompletableFuture<FeedPage.Read> await(FeedPage page, Bus bus, Start start, Duration wait) {
        CompletableFuture<FeedPage.Read> read = page.read(query.pattern, bus, start);
        if (wait.isZero()) {
            page.stopWaiting();
        } else {
            Future<?> timer = loop.eventLoop().schedule(page::stopWaiting, wait.toNanos(), TimeUnit.NANOSECONDS);
            read.whenComplete((done, failure) -> timer.cancel(false));
        }
        return read;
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
