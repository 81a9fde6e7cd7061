package dev.shardwire.bus.relay;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.commit.Committer;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.PubSub;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** This router's calls and transient messages in one partition. Use it on the state loop only. */
public final class Relay {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final int RETRY_TICKS = 4;
    private static final Duration LAST_CALLS = Duration.ofMillis(500);
    private static final int LAST_CALLS_POLLS = 25;

    /** The partition. */
    public interface Host {
        Dispatcher dispatcher();

        Committer committer();

        boolean isLive();

        /** The state, once it holds all that any replica had acknowledged at the time of the call. */
        CompletableFuture<State> current();

        /** On Redis's clock, which all routers share. */
        long nowMicros();

        /** Call it only while it is live. */
        PubSub openChannels(PubSub.Listener listener);
    }

    /**
     * What the relays of all partitions share.
     *
     * @param calls for the calls of this router's callers
     * @param heldCalls for those that its responders have yet to answer
     * @param waiting for the transient messages that wait for slow readers
     * @param received for those that came from other routers and are not delivered yet
     */
    public record Common(StateLoop loop, Pool calls, Pool heldCalls, Pool waiting, Pool received, RelayMeters meters) {
        public static Common of(StateLoop loop, MemoryBudget memory, RelayMeters meters) {
            return new Common(
                    loop,
                    memory.pool("calls", memory.heapBytes() / 16),
                    memory.pool("held-calls", memory.heapBytes() / 32),
                    memory.pool("transient", memory.heapBytes() / 16),
                    memory.pool("relayed", memory.heapBytes() / 16),
                    meters);
        }
    }

    private final Host host;
    private final Common common;
    private final Peers peers = new Peers(this::away, this::forgotten);
    private final Directory directory = new Directory(this::forest);
    private final Responders responders;
    private final Calls calls;
    private final Transients transients;
    /** The last log entry with which the trees may have changed. */
    private long shapedAt;
    /** The highest such entry that another router has named over this link. */
    private long heardShapedAt;

    private long treeVersion;
    private long ticksUntilRetry;

    public Relay(Host host, Common common) {
        this.host = host;
        this.common = common;
        responders = new Responders(host, peers, directory);
        calls = new Calls(this, host, common, peers, directory, responders);
        transients = new Transients(host, common, peers, directory, responders);
    }

    public void start() {
        common.loop().every(TICK, this::tick);
    }

    /**
     * As far as this router has heard.
     *
     * @throws Refusal if a bus is missing or outside the grant
     */
    public Target target(Publish.Address address, Grant grant) {
        return Target.find(this, forest(), address, grant);
    }

    /** Changes whenever the trees may have, so a target holds for as long as this stays. */
    public long treeVersion() {
        return treeVersion;
    }

    /** @param done runs once the message has left this router's hands */
    public void publish(Target target, TransientMessage message, Runnable done) {
        transients.publish(target, message, done);
    }

    /** For the transient messages that a world turns into simulated data, which travels through the log. */
    public Committer committer() {
        return host.committer();
    }

    /** @param owner whose share of the pending calls it counts against */
    public void call(Target target, PendingCall call, Object owner) {
        common.meters().called();
        calls.start(call, target, owner);
    }

    /** The responders of all routers on a bus, and the members of its MQTT shares. */
    public Stream<Identity.Listening> listening(String busId) {
        return responders.listening(busId);
    }

    /** Completes once the other routers know this one, unless that cannot be had now. */
    public CompletableFuture<?> joined() {
        Link link = peers.link();
        return link == null ? CompletableFuture.completedFuture(false) : link.joined();
    }

    /** Completes once a subscriber here would get other routers' transient messages, unless that cannot be had now. */
    public CompletableFuture<?> listen() {
        Link link = peers.link();
        return link == null ? CompletableFuture.completedFuture(false) : link.listen();
    }

    /** The partition is live. */
    public void connect() {
        if (peers.link() == null && host.isLive()) {
            heardShapedAt = 0;
            var link = new Link(host.openChannels(new Receiver()), common.loop(), () -> shapedAt);
            peers.linked(link);
            if (host.dispatcher().hasReaders()) {
                link.listen();
            }
        }
    }

    /** Redis is away, or its master or epoch is another. */
    public void disconnect() {
        peers.unlink();
    }

    /** The state has been loaded afresh. */
    public void loaded() {
        treesChanged(directory.followAll());
    }

    /** The entry just applied has these changes. */
    public void reshaped(List<Change> changes) {
        treesChanged(directory.follow(changes));
        if (shapedAt > heardShapedAt) {
            // A router without readers would go on routing by the old trees until its next heartbeat.
            peers.beat();
        }
    }

    /** For a shutdown: takes no more calls, gives those under way a moment to end, and answers the rest with a 503. */
    public static Mono<?> endCalls(List<Relay> relays, StateLoop loop) {
        return Mono.fromRunnable(() -> relays.forEach(relay -> {
                    relay.calls.takeNoMore();
                    relay.responders.withdrawAll();
                }))
                .subscribeOn(loop.scheduler())
                .thenMany(Flux.interval(Duration.ZERO, LAST_CALLS.dividedBy(LAST_CALLS_POLLS), loop.scheduler()))
                .take(LAST_CALLS_POLLS)
                .takeWhile(poll -> relays.stream().anyMatch(relay -> relay.pendingCalls() > 0)
                        || relays.get(0).common.heldCalls.usedBytes() > 0)
                .then(Mono.fromRunnable(() -> relays.forEach(relay -> relay.calls.abandonAll())));
    }

    int pendingCalls() {
        return calls.pending();
    }

    int responders() {
        return responders.size();
    }

    static Refusal stopping() {
        return Refusal.unavailable("This replica is stopping. Try another.");
    }

    void add(Serving serving) {
        responders.add(serving);
    }

    Forest forest() {
        return host.dispatcher().state().forest();
    }

    private void treesChanged(List<Responder> moved) {
        treeVersion++;
        shapedAt = host.dispatcher().state().lastEntry();
        responders.moved(moved);
    }

    private void away(Peer peer) {
        calls.away(peer);
    }

    private void forgotten(Peer peer) {
        responders.forget(peer);
    }

    private void tick() {
        if (--ticksUntilRetry <= 0) {
            connect();
        }
        Link link = peers.link();
        if (link != null) {
            link.tick(host.dispatcher().hasReaders());
        }
        peers.tick();
        calls.tick();
    }

    private final class Receiver implements PubSub.Listener {
        @Override
        public void message(String channel, byte[] payload) {
            Link link = requireNonNull(peers.link());
            var in = new Records(payload);
            long sender = in.number();
            if (sender == link.id) {
                return;
            }
            Peer from = peers.heard(sender);
            long itsShapedAt = in.number();
            if (itsShapedAt > Math.max(heardShapedAt, host.dispatcher().state().lastEntry())) {
                host.current();
            }
            heardShapedAt = Math.max(heardShapedAt, itsShapedAt);
            if (channel.equals(Link.MESSAGES)) {
                transients.receive(from, in, itsShapedAt);
            } else {
                while (in.hasMore()) {
                    receive(from, in, link);
                }
            }
            peers.greet(from);
        }

        @Override
        public void lost() {
            // A Redis that turned the link down is likely to do so again.
            ticksUntilRetry = requireNonNull(peers.link()).hasJoined() ? 0 : RETRY_TICKS;
            disconnect();
        }

        private void receive(Peer from, Records in, Link link) {
            switch (in.kind()) {
                case BEAT -> {}
                case HELLO -> {
                    // First, so that this router knows the other's responders by the time that the other has joined.
                    peers.greet(from);
                    responders.sendRoster(from, link.outbox);
                }
                case ROSTER -> {
                    responders.receiveRoster(from, in);
                    link.answeredBy(from);
                }
                case SERVE -> responders.receiveServe(from, in);
                case UNSERVE -> responders.receiveUnserve(from, in);
                case CALL -> responders.receiveCall(from, in);
                case OUTCOME -> calls.receiveOutcome(from, in);
                case SHARED -> transients.receiveShared(in);
                case ENVELOPE, MESSAGE -> throw new IllegalStateException("A transient message on another channel");
            }
        }
    }
}
