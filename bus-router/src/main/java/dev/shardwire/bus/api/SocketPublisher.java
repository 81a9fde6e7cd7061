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
        void start(PublishAnswers.Asked asked, int index, Publish publish);
    }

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
        if (!request.run().isEmpty() && (frame.raw("data") != null || frame.has("key") || frame.has("stream"))) {
            throw Refusal.badRequest("A run's head is for all of its values, so leave out 'data', 'key' and 'stream'.");
        }
        Publish publish = request.run().isEmpty() ? reader.read(frame) : reader.read(frame, RawJson.NULL);
        TransientPublish unstored = TransientPublish.of(publish, frame, limits);
        if (unstored != null) {
            SocketTransients inOrder = transients();
            startEach(
                    request,
                    publish,
                    (asked, index, one) ->
                            inOrder.publish(asked, index, new TransientPublish(one, unstored.replaces())));
            return;
        }
        StreamPlace stream = frame.has("stream") ? StreamField.read(frame, request.caller(), limits) : null;
        long seq = frame.integer("seq", 0);
        SocketProducer numberedBy = frame.has("seq") ? producer() : null;
        if (numberedBy != null && seq < 1) {
            throw Refusal.badRequest("'seq' counts from 1.");
        }
        if (frame.has("settled")) {
            producer().settle(frame.integer("settled", 0));
        }
        if (frame.has("settledIn")) {
            producer().settle(frame.get("settledIn", SocketProducer.SettledIn.class, new SocketProducer.SettledIn()));
        }
        startEach(
                request,
                publish,
                (asked, index, one) ->
                        router.route(new Publishing(asked, index, one, stream, numberedBy, seq + index)));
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

    /** Each publish of a run goes its own way, as if it had come alone. */
    private void startEach(Request request, Publish publish, Start start) {
        request.forgetFrame();
        PublishAnswers.Asked asked = answers.to(request);
        List<Run.Checked> run = request.run();
        if (run.isEmpty()) {
            start.start(asked, 0, publish);
            return;
        }
        session.started(run.size() - 1);
        for (int index = 0; index < run.size(); index++) {
            try {
                start.start(
                        asked,
                        index,
                        publish.withData(run.get(index).dataOrRefuse().bytes()));
            } catch (RuntimeException e) {
                asked.refused(index, e, Map.of());
                session.finished();
            }
        }
    }

    private SocketTransients transients() {
        if (transients == null) {
            transients = new SocketTransients(session, locator, this::pendingBeside);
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

    /** One publish, from its frame to its answer. */
    private final class Publishing implements PublishRouter.Routable, Submission.Callback {
        private final PublishAnswers.Asked asked;
        private final int index;
        private final Publish publish;
        private final @Nullable StreamPlace stream;
        private final @Nullable SocketProducer numberedBy;
        private final long seq;
        private final Submission.Author author = session.author();
        private PublishRouter.@Nullable Trip trip;

        Publishing(
                PublishAnswers.Asked asked,
                int index,
                Publish publish,
                @Nullable StreamPlace stream,
                @Nullable SocketProducer numberedBy,
                long seq) {
            this.asked = asked;
            this.index = index;
            this.publish = publish;
            this.stream = stream;
            this.numberedBy = numberedBy;
            this.seq = seq;
        }

        @Override
        public Publish.Address address() {
            return publish.address();
        }

        @Override
        public Grant grant() {
            return author.grant();
        }

        @Override
        public @Nullable Replica boundTo() {
            return numberedBy == null ? null : numberedBy.publisherOf(seq);
        }

        @Override
        public void submit(PublishRouter.Trip begun) {
            trip = begun;
            Replica replica = begun.replica();
            Producer numbering;
            try {
                numbering = numberedBy == null ? null : numberedBy.in(replica);
            } catch (Refusal unclaimed) {
                refused(unclaimed);
                return;
            }
            replica.committer()
                    .submit(new Submission(List.of(publish), author, pendingIn(replica), numbering, seq, stream, this));
        }

        @Override
        public void notPlaced(Refusal why, List<Replica> away) {
            if (numberedBy != null && why.isUnavailable()) {
                away.forEach(numberedBy::interruptIn);
            }
            fail(why, (away.isEmpty() ? replicas.all() : away).get(0));
        }

        @Override
        public void accepted(List<MessageId> ids, String entryPrefix) {
            PublishRouter.Trip ended = requireNonNull(trip);
            asked.published(index, ids.get(0).in(entryPrefix), ended.replica().number());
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

        private void fail(Refusal why, Replica concerned) {
            asked.refused(index, why, session.fieldsOf(why, concerned));
            session.finished();
        }
    }
}
