package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** One socket's {@code subscribe} and {@code unsubscribe}. It has a subscriber in each partition that it reads. */
final class SocketSubscriptions {
    private static final List<String> FIELDS =
            List.of("sub", "bus", "pattern", "after", "retained", "queue", "ackSeconds", "prefetch", "maxAttempts");

    private final SocketSession session;
    private final Locator locator;
    private final Limits limits;
    private final Function<ReaderMemory, SocketOutlet> outlets;
    private final List<Reader> readers = new ArrayList<>(0);
    private final SocketJobs jobs;
    private boolean closed;

    private record Reader(Replica replica, SocketOutlet outlet, Subscriber subscriber) {}

    private record Subscribed(String cursor, String bus, String path) {}

    SocketSubscriptions(
            SocketSession session, Locator locator, Limits limits, Function<ReaderMemory, SocketOutlet> outlets) {
        this.session = session;
        this.locator = locator;
        this.limits = limits;
        this.outlets = outlets;
        jobs = new SocketJobs(session, limits);
    }

    SocketJobs jobs() {
        return jobs;
    }

    void subscribe(Request request) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(FIELDS);
        String label = Fields.label(frame, limits);
        BusRef ref = Fields.bus("bus", frame.text("bus"), limits);
        String pattern = Topics.pattern(requireNonNullElse(frame.text("pattern"), ">"), limits);
        String after = requireNonNullElse(frame.text("after"), "now");
        BiFunction<Bus, State, Start> start = Fields.after(after);
        boolean retained = frame.get("retained", Boolean.class, false);
        QueueFields queue = QueueFields.read(request, pattern, this::covers, limits);
        locator.readAfter(Relay::listen, ref, this::covers, (replica, bus) -> {
                    requireFree(label);
                    Reader reader = readerIn(replica, request.caller());
                    if (queue != null) {
                        return jobs.subscribe(request, label, queue, replica, bus, reader.outlet);
                    }
                    Start from = start.apply(bus, replica.state());
                    CompletableFuture<Cursor> begun =
                            CompletableFuture.completedFuture(replica.state().head());
                    if (retained) {
                        begun = reader.subscriber.subscribeRetained(
                                label, pattern, bus, Fields.isNow(after) ? null : from);
                    } else {
                        reader.subscriber.subscribe(label, pattern, bus, from);
                    }
                    return begun.thenAccept(head -> {
                        request.ok(new Subscribed(
                                head.toString(), bus.id(), bus.path().text()));
                        reader.outlet.flush();
                    });
                })
                .thenCompose(Function.identity())
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        session.finished();
                    } else {
                        session.fail(request, failure, locator.suspect(ref));
                    }
                });
    }

    void unsubscribe(Request request) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        request.frame().allowOnly(List.of("sub"));
        String label = Fields.label(request.frame(), limits);
        session.unserve(label);
        readers.forEach(reader -> reader.subscriber.unsubscribe(label));
        jobs.unsubscribe(label).thenRun(() -> {
            request.ok();
            session.finished();
        });
    }

    void close() {
        closed = true;
        jobs.close();
        readers.forEach(reader -> reader.subscriber.close());
    }

    void requireFree(String label) {
        if (closed) {
            throw Refusal.unavailable("The socket has closed.");
        }
        if (jobs.has(label)
                || session.serves(label)
                || readers.stream().anyMatch(reader -> reader.subscriber.has(label))) {
            throw new Refusal(
                    409, "sub-taken", "'sub' " + Refusal.quote(label) + " is in use. Unsubscribe, or choose another.");
        }
    }

    private Reader readerIn(Replica replica, Caller caller) {
        for (Reader reader : readers) {
            if (reader.replica.equals(replica)) {
                return reader;
            }
        }
        SocketOutlet outlet = outlets.apply(
                readers.isEmpty()
                        ? replica.dispatcher().memoryFor(caller.subject())
                        : readers.get(0).outlet.memory().sibling());
        var reader = new Reader(replica, outlet, new Subscriber(replica.dispatcher(), outlet, this::covers));
        readers.add(reader);
        return reader;
    }

    private boolean covers(BusPath path) {
        return session.author().grant().covers(path);
    }
}
