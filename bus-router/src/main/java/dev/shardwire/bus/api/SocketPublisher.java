package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.commit.MessageId;
import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Producer;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.StreamPlace;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.PublishRouter;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One socket's {@code publish} and {@code producer}. */
final class SocketPublisher {
    private static final List<String> FIELDS = Stream.concat(
                    PublishReader.FIELDS.stream(), Stream.of("seq", "settled", "settledIn", "stream"))
            .toList();

    private final SocketSession session;
    private final Replicas replicas;
    private final Locator locator;
    private final Limits limits;
    private final PublishReader reader;
    private final PublishRouter router;
    private final PublishAnswers answers;
    private final PendingWrites firstPending;
    private final @Nullable PendingWrites[] pendingByPartition;
    private @Nullable SocketProducer producer;
    private @Nullable SocketTransients transients;

    private interface Start {
        void start(int index, Publish publish);
    }

    /** @param mayRepeat whether a number from this one on may have been published already */
    private record Numbering(SocketProducer producer, long firstSeq, boolean mayRepeat) {}

    private record Claimed(int partitions, List<Integer> unavailable) {}

    SocketPublisher(SocketSession session, Replicas replicas, Locator locator, Limits limits, PendingWrites pending) {
        this.session = session;
        this.replicas = replicas;
        this.locator = locator;
        this.limits = limits;
        reader = new PublishReader(limits, session::caller);
        router = new PublishRouter(locator);
        answers = new PublishAnswers(replicas.isPartitioned());
        firstPending = pending;
        pendingByPartition = new PendingWrites[replicas.all().size()];
        pendingByPartition[0] = pending;
    }

    void publish(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(FIELDS);
        boolean isBinary = !request.run().isEmpty() && !request.isJoined();
        if (isBinary && (frame.raw("data") != null || frame.has("key") || frame.has("stream"))) {
            throw Refusal.badRequest("A run's head is for all of its values, so leave out 'data', 'key' and 'stream'.");
        }
        Publish publish = request.run().isEmpty() ? reader.read(frame) : reader.read(frame, RawJson.NULL);
        TransientPublish unstored = TransientPublish.of(publish, frame, limits);
        if (unstored != null) {
            SocketTransients inOrder = transients();
            request.forgetFrame();
            startEach(
                    request,
                    publish,
                    (index, one) -> inOrder.publish(request, index, new TransientPublish(one, unstored.replaces())));
            return;
        }
        StreamPlace stream = frame.has("stream") ? StreamField.read(frame, request.caller(), limits) : null;
        Numbering numbering = frame.has("seq") ? numbering(frame.integer("seq", 0), request.unanswered()) : null;
        if (frame.has("settled")) {
            producer().settle(frame.integer("settled", 0));
        }
        if (frame.has("settledIn")) {
            producer().settle(frame.get("settledIn", SocketProducer.SettledIn.class, new SocketProducer.SettledIn()));
        }
        request.forgetFrame();
        if (goesWhole(request.run(), publish, numbering)) {
            List<Publish> all = new ArrayList<>(request.run().size());
            request.run().forEach(value -> all.add(publish.withData(value.data().bytes())));
            router.route(new Publishing(request, 0, all, null, numbering));
        } else {
            startEach(
                    request,
                    publish,
                    (index, one) -> router.route(new Publishing(request, index, List.of(one), stream, numbering)));
        }
    }

    void claim(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        request.frame().allowOnly(List.of("id"));
        String id = limits.name("id", request.frame().text("id"));
        var named = new SocketProducer(id, session.author().subject(), replicas.all());
        if (producer == null || !producer.isRepairedBy(named)) {
            producer = named;
        }
        producer.claim().whenComplete((unavailable, failure) -> {
            if (failure != null) {
                request.fail(failure);
            } else if (replicas.isPartitioned()) {
                request.ok(new Claimed(replicas.all().size(), unavailable));
            } else {
                request.ok();
            }
            session.finished();
        });
    }

    private Numbering numbering(long seq, int count) {
        SocketProducer numberedBy = producer();
        if (seq < 1 || seq - 1 > Long.MAX_VALUE - count) {
            throw Refusal.badRequest("'seq' counts from 1, up to " + Long.MAX_VALUE + ".");
        }
        return new Numbering(numberedBy, seq, numberedBy.mayRepeat(seq, count));
    }

    /** Whether each publish of the run would meet the same fate, so that they need only one submission. */
    private boolean goesWhole(List<Run.Checked> run, Publish head, @Nullable Numbering numbering) {
        if (run.isEmpty() || (numbering != null && numbering.mayRepeat)) {
            return false;
        }
        Replica replica = locator.guess(head.address().bus());
        return replica != null
                && replica.dispatcher().hasState()
                && replica.committer().treatsAlike(head, run.size())
                && run.stream().allMatch(value -> value.defect() == null);
    }

    /** Each publish of a run goes its own way, as if it had come alone. */
    private void startEach(Request request, Publish publish, Start start) {
        List<Run.Checked> run = request.run();
        if (run.isEmpty()) {
            start.start(0, publish);
            return;
        }
        session.started(run.size() - 1);
        for (int index = 0; index < run.size(); index++) {
            try {
                start.start(
                        index, publish.withData(run.get(index).dataOrRefuse().bytes()));
            } catch (RuntimeException e) {
                answers.refused(request, index, e, Map.of());
                session.finished();
            }
        }
    }

    private SocketTransients transients() {
        if (transients == null) {
            transients = new SocketTransients(session, answers, locator, this::pendingBeside);
        }
        return transients;
    }

    private SocketProducer producer() {
        if (producer == null) {
            throw Refusal.badRequest("'seq' and 'settled' need a 'producer' frame first.");
        }
        return producer;
    }

    private PendingWrites pendingBeside(Relay relay) {
        return pendingIn(replicas.all().stream()
                .filter(replica -> replica.relay().equals(relay))
                .findAny()
                .orElseThrow());
    }

    private PendingWrites pendingIn(Replica replica) {
        PendingWrites pending = pendingByPartition[replica.number()];
        if (pending == null) {
            pending = firstPending.sibling();
            pendingByPartition[replica.number()] = pending;
        }
        return pending;
    }

    /** One publish or a whole run, from its frame to its answer. */
    private final class Publishing implements PublishRouter.Routable, Submission.Callback {
        private final Request request;
        private final int index;
        private final List<Publish> publishes;
        private final @Nullable StreamPlace stream;
        private final @Nullable Numbering numbering;
        private final Submission.Author author = session.author();
        private PublishRouter.@Nullable Trip trip;

        Publishing(
                Request request,
                int index,
                List<Publish> publishes,
                @Nullable StreamPlace stream,
                @Nullable Numbering numbering) {
            this.request = request;
            this.index = index;
            this.publishes = publishes;
            this.stream = stream;
            this.numbering = numbering;
        }

        @Override
        public Publish.Address address() {
            return publishes.get(0).address();
        }

        @Override
        public Grant grant() {
            return author.grant();
        }

        @Override
        public @Nullable Replica boundTo() {
            return numbering != null && numbering.mayRepeat ? numbering.producer.publisherOf(seq()) : null;
        }

        @Override
        public void submit(PublishRouter.Trip begun) {
            trip = begun;
            Replica replica = begun.replica();
            Producer numberedBy;
            try {
                numberedBy = numbering == null ? null : numbering.producer.in(replica);
            } catch (Refusal unclaimed) {
                refused(unclaimed);
                return;
            }
            replica.committer()
                    .submit(new Submission(publishes, author, pendingIn(replica), numberedBy, seq(), stream, this));
        }

        @Override
        public void notPlaced(Refusal why, List<Replica> away) {
            if (numbering != null && why.isUnavailable()) {
                away.forEach(numbering.producer::interruptIn);
            }
            fail(why, (away.isEmpty() ? replicas.all() : away).get(0));
        }

        @Override
        public void accepted(List<MessageId> ids, String entryPrefix) {
            PublishRouter.Trip ended = requireNonNull(trip);
            answers.published(
                    request,
                    index,
                    ids.size(),
                    ids.get(0).in(entryPrefix),
                    ended.replica().number());
            ended.end();
            session.finished();
        }

        @Override
        public void refused(Refusal refusal) {
            PublishRouter.Trip ended = requireNonNull(trip);
            if (!ended.goesOnAfter(refusal)) {
                fail(refusal, ended.replica());
            }
            ended.end();
        }

        private long seq() {
            return numbering == null ? 0 : numbering.firstSeq + index;
        }

        private void fail(Refusal why, Replica concerned) {
            for (int i = 0; i < publishes.size(); i++) {
                answers.refused(request, index + i, why, session.fieldsOf(why, concerned));
            }
            session.finished();
        }
    }
}
