package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.worker.Step;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.CloseReason;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One socket's requests, on the state loop. Requests of one type keep their order on the way to each partition, so any
 * number of them run together; one of another type waits until they are answered. Calls, replies and the steps of
 * a job take no turn.
 */
final class SocketSession implements SocketEndpoint {
    private final ClientSocket client;
    private final Replicas replicas;
    private final SocketSubscriptions subscriptions;
    private final SocketPublisher publisher;
    private final Function<SocketSession, SocketCalls> newCalls;
    private final Queue<Request> waiting = new ArrayDeque<>(0);
    private @Nullable SocketCalls calls;
    private String runningType = "";
    private int running;
    private boolean starting;
    private Caller caller;
    private Submission.Author author;

    /**
     * @param outlets makes one for each partition in which the socket subscribes
     * @param newCalls is asked when the socket first calls or serves
     */
    SocketSession(
            ClientSocket client,
            Replicas replicas,
            Locator locator,
            Limits limits,
            Function<ReaderMemory, SocketOutlet> outlets,
            Function<SocketSession, SocketCalls> newCalls) {
        this.newCalls = newCalls;
        this.client = client;
        this.replicas = replicas;
        caller = client.caller();
        author = Grants.author(caller);
        subscriptions = new SocketSubscriptions(this, locator, limits, outlets);
        publisher = new SocketPublisher(this, replicas, locator, limits, Grants.pendingWrites(caller));
    }

    @Override
    public void onRequest(Request request) {
        if (!request.run().isEmpty() && !request.type().equals("publish")) {
            throw Refusal.badRequest("Only 'publish' can be sent as a run.");
        }
        switch (request.type()) {
            case "ack" -> subscriptions.jobs().step(request, Step.Kind.ACK);
            case "extend" -> subscriptions.jobs().step(request, Step.Kind.EXTEND);
            case "nack" -> subscriptions.jobs().step(request, Step.Kind.FAIL);
            case "drain" -> subscriptions.jobs().drain(request);
            case "request" -> calls().request(request);
            case "reply" -> calls().reply(request);
            default -> {
                waiting.add(request);
                startWaiting();
            }
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        subscriptions.close();
        if (calls != null) {
            calls.close();
        }
    }

    /** Subscriptions and responders have their labels in common. */
    void requireFree(String label) {
        subscriptions.requireFree(label);
    }

    boolean serves(String label) {
        return calls != null && calls.has(label);
    }

    void unserve(String label) {
        if (calls != null) {
            calls.unserve(label);
        }
    }

    Caller caller() {
        return client.caller();
    }

    /** By the socket's latest token. */
    @SuppressWarnings("ReferenceEquality") // Each renewal makes a new one, and this is asked for every publish.
    Submission.Author author() {
        Caller renewed = client.caller();
        if (renewed != caller) {
            caller = renewed;
            author = Grants.author(renewed);
        }
        return author;
    }

    /** Counts the further publishes of a run, each of which is {@link #finished} by itself. */
    void started(int further) {
        running += further;
    }

    /** Call it once for each request that was started without throwing, after answering it. */
    void finished() {
        running--;
        startWaiting();
    }

    /** Answers with a failure and finishes the request. */
    void fail(Request request, Throwable failure, Replica concerned) {
        refuse(request, failure, concerned);
        finished();
    }

    /** The same answer, for a request that takes no turn. */
    void refuse(Request request, Throwable failure, Replica concerned) {
        request.fail(failure, fieldsOf(failure, concerned));
    }

    /** A 503 names its partition while others still work, which tells the client that another router would be no better. */
    Map<String, Integer> fieldsOf(Throwable failure, Replica concerned) {
        boolean isOutage = Futures.causeOf(failure) instanceof Refusal refusal && refusal.isUnavailable();
        return isOutage && replicas.isPartitioned() && replicas.isAnyLive()
                ? Map.of("partition", concerned.number())
                : Map.of();
    }

    private SocketCalls calls() {
        if (calls == null) {
            calls = newCalls.apply(this);
        }
        return calls;
    }

    private void startWaiting() {
        if (starting) {
            return;
        }
        starting = true;
        while (!waiting.isEmpty() && (running == 0 || waiting.element().type().equals(runningType))) {
            Request request = waiting.remove();
            runningType = request.type();
            running++;
            try {
                start(request);
            } catch (RuntimeException e) {
                request.fail(e);
                running--;
            }
        }
        starting = false;
    }

    private void start(Request request) {
        switch (runningType) {
            case "publish" -> publisher.publish(request);
            case "subscribe" -> subscriptions.subscribe(request);
            case "unsubscribe" -> subscriptions.unsubscribe(request);
            case "producer" -> publisher.claim(request);
            case "serve" -> calls().serve(request);
            default ->
                throw request.unknownType(
                        "subscribe",
                        "unsubscribe",
                        "publish",
                        "producer",
                        "serve",
                        "request",
                        "reply",
                        "ack",
                        "extend",
                        "nack",
                        "drain");
        }
    }
}
