package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Producer;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.StreamPlace;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.CloseReason;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One socket's requests, on the state loop. Requests of one type keep their order on the way to Redis, so any number
 * of them run together; one of another type waits until they are answered.
 */
final class SocketSession implements SocketEndpoint {
    private static final List<String> PUBLISH_FIELDS = Stream.concat(
                    PublishReader.FIELDS.stream(), Stream.of("seq", "settled", "stream"))
            .toList();
    private static final List<String> SUBSCRIBE_FIELDS = List.of("sub", "bus", "pattern", "after");

    private final ClientSocket client;
    private final Replica replica;
    private final Limits limits;
    private final SocketOutlet outlet;
    private final Subscriber subscriber;
    private final PublishReader publishes;
    private final Queue<Request> waiting = new ArrayDeque<>(0);
    private final Receipts receipts = new Receipts();
    private final PendingWrites pending;
    private String runningType = "";
    private int running;
    private boolean starting;
    private Caller caller;
    private Submission.Author author;
    private @Nullable Producer producer;
    private @Nullable Throwable claimFailure;

    private record Subscribed(String cursor, String bus, String path) {}

    SocketSession(ClientSocket client, SocketOutlet outlet, Replica replica, Limits limits) {
        this.client = client;
        this.outlet = outlet;
        this.replica = replica;
        this.limits = limits;
        caller = client.caller();
        author = Grants.author(caller);
        pending = Grants.pendingWrites(caller);
        subscriber = new Subscriber(
                replica.dispatcher(), outlet, path -> author().grant().covers(path));
        publishes = new PublishReader(limits);
    }

    @Override
    public void onRequest(Request request) {
        waiting.add(request);
        startWaiting();
    }

    @Override
    public void onClose(CloseReason reason) {
        subscriber.close();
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
            case "publish" -> publish(request);
            case "subscribe" -> subscribe(request);
            case "unsubscribe" -> unsubscribe(request);
            case "producer" -> claim(request);
            default -> throw request.unknownType("subscribe", "unsubscribe", "publish", "producer");
        }
    }

    private void finished() {
        running--;
        startWaiting();
    }

    private void publish(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(PUBLISH_FIELDS);
        Publish publish = publishes.read(frame);
        StreamPlace stream = frame.has("stream") ? StreamField.read(frame, request.caller(), limits) : null;
        long seq = frame.integer("seq", 0);
        Producer numberedBy = frame.has("seq") ? producer() : null;
        if (numberedBy != null && seq < 1) {
            throw Refusal.badRequest("'seq' counts from 1.");
        }
        if (frame.has("settled")) {
            producer().settle(frame.integer("settled", 0));
        }
        replica.committer()
                .submit(new Submission(
                        List.of(publish), author(), pending, numberedBy, seq, stream, new Published(request)));
    }

    private void subscribe(Request request) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(SUBSCRIBE_FIELDS);
        String label = label(frame);
        BusRef ref = Fields.bus("bus", frame.text("bus"), limits);
        String pattern = Topics.pattern(Objects.requireNonNullElse(frame.text("pattern"), ">"), limits);
        BiFunction<Bus, State, Start> start = Fields.after(Objects.requireNonNullElse(frame.text("after"), "now"));
        answerWith(request, replica.current(), state -> {
            Bus bus = state.forest().require(ref, author().grant());
            subscriber.subscribe(label, pattern, bus, start.apply(bus, state));
            request.ok(
                    new Subscribed(state.head().toString(), bus.id(), bus.path().text()));
            outlet.flush();
        });
    }

    private void unsubscribe(Request request) {
        request.caller().require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        request.frame().allowOnly(List.of("sub"));
        subscriber.unsubscribe(label(request.frame()));
        request.ok();
        finished();
    }

    private void claim(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        request.frame().allowOnly(List.of("id"));
        String id = limits.name("id", request.frame().text("id"));
        String subject = author().subject();
        String owner = subject.isEmpty() ? id : subject;
        CompletableFuture<Producer> claim = replica.redis()
                .claim(id + '\n' + subject, owner)
                .whenComplete((claimed, failure) -> {
                    producer = claimed;
                    claimFailure = failure == null ? null : failure.getCause();
                });
        answerWith(request, claim, claimed -> request.ok());
    }

    private Producer producer() {
        if (producer != null) {
            return producer;
        }
        throw claimFailure instanceof Refusal refusal
                ? refusal
                : Refusal.badRequest("'seq' and 'settled' need a 'producer' frame first.");
    }

    /** The label goes back to its sender in every message, so it is checked but not normalised. */
    private String label(Frame frame) {
        String label = Fields.required("sub", frame.text("sub"));
        limits.name("sub", label);
        return label;
    }

    private <T> void answerWith(Request request, CompletableFuture<T> step, Consumer<T> answer) {
        step.thenAccept(answer).whenComplete((done, failure) -> {
            if (failure != null) {
                request.fail(failure);
            }
            finished();
        });
    }

    private Submission.Author author() {
        Caller renewed = client.caller();
        if (!renewed.equals(caller)) {
            caller = renewed;
            author = Grants.author(renewed);
        }
        return author;
    }

    private final class Published implements Submission.Callback {
        private final Request request;

        Published(Request request) {
            this.request = request;
        }

        @Override
        public void accepted(List<MessageId> ids, String entryPrefix) {
            if (request.hasRef()) {
                request.ok(receipts.of(ids.get(0).in(entryPrefix)));
            } else {
                request.ok();
            }
            finished();
        }

        @Override
        public void refused(Refusal refusal) {
            request.fail(refusal);
            finished();
        }
    }
}
