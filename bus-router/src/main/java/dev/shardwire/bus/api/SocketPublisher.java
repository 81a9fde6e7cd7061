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
import java.util.List;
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
    private final Receipts receipts;
    private final PendingWrites firstPending;
    private final @Nullable PendingWrites[] pendingByPartition;
    private @Nullable SocketProducer producer;
    private @Nullable SocketTransients transients;

    private record Claimed(int partitions, List<Integer> unavailable) {}

    SocketPublisher(SocketSession session, Replicas replicas, Locator locator, Limits limits, PendingWrites pending) {
        this.session = session;
        this.replicas = replicas;
        this.locator = locator;
        this.limits = limits;
        reader = new PublishReader(limits, session::caller);
        router = new PublishRouter(locator);
        receipts = new Receipts(replicas.isPartitioned());
        firstPending = pending;
        pendingByPartition = new PendingWrites[replicas.all().size()];
        pendingByPartition[0] = pending;
    }

    void publish(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        Frame frame = request.frame();
        frame.allowOnly(FIELDS);
        Publish publish = reader.read(frame);
        TransientPublish unstored = TransientPublish.of(publish, frame, limits);
        if (unstored != null) {
            transients = transients != null ? transients : new SocketTransients(session, locator, this::pendingBeside);
            transients.publish(request, unstored);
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
        router.route(new Publishing(request, publish, stream, numberedBy, seq));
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
        private final Request request;
        private final Publish publish;
        private final @Nullable StreamPlace stream;
        private final @Nullable SocketProducer numberedBy;
        private final long seq;
        private final Submission.Author author = session.author();
        private PublishRouter.@Nullable Trip trip;

        Publishing(
                Request request,
                Publish publish,
                @Nullable StreamPlace stream,
                @Nullable SocketProducer numberedBy,
                long seq) {
            this.request = request;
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
            session.fail(request, why, (away.isEmpty() ? replicas.all() : away).get(0));
        }

        @Override
        public void accepted(List<MessageId> ids, String entryPrefix) {
            PublishRouter.Trip ended = requireNonNull(trip);
            if (request.hasRef()) {
                request.ok(
                        receipts.of(ids.get(0).in(entryPrefix), ended.replica().number()));
            } else {
                request.ok();
            }
            ended.end();
            session.finished();
        }

        @Override
        public void refused(Refusal refusal) {
            PublishRouter.Trip ended = requireNonNull(trip);
            if (!ended.goesOnAfter(refusal)) {
                session.fail(request, refusal, ended.replica());
            }
            ended.end();
        }
    }
}
