package dev.shardwire.gateway.simulation;

import static dev.shardwire.gateway.simulation.Timeline.MILLI;
import static dev.shardwire.gateway.simulation.Timeline.SECOND;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.delivery.Claims;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Directory;
import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.LastStamps;
import dev.shardwire.gateway.delivery.OnceOnly;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.Queues;
import dev.shardwire.gateway.delivery.RecentTransfers;
import dev.shardwire.gateway.delivery.Rendezvous;
import dev.shardwire.gateway.delivery.Senders;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.gateway.routing.LostPosts;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** One gateway: the real rules, wired as the service wires them, to a simulated network. */
final class GatewayProcess implements Directory, Dispatcher.Listener {
    private static final StructureLayer LAYER = new StructureLayer(Limits.DEFAULT);
    private static final Rate THROTTLE = new Rate(4_000, 2_000, 0);
    private static final Rate GROUP_PACE = new Rate(3_000, 2_000, 0);

    final URI url;
    final Timeline time;
    final StampClock clock;
    final Dispatcher dispatcher;
    final List<Pool> pools = new ArrayList<>();
    final List<Transfer> accepted = new ArrayList<>();
    final List<Channel> channels = new ArrayList<>();
    int outcomes;

    private final World world;
    private final Pools budget;
    private final Senders senders;
    private final Queues queues;
    private final LastStamps lastStamps;
    private final LostPosts lostPosts;
    private final Wire fromNaming;
    private final Channel redis;
    private final Destination servers;
    private final Map<GatewayProcess, Channel> links = new HashMap<>();
    private final Map<String, Destination> sockets = new HashMap<>();
    private Map<String, GatewayProcess> peersSeen = Map.of();
    private List<GatewayProcess> gatewaysSeen = List.of();
    private long runsFromMicros;
    private boolean ticking;

    GatewayProcess(World world, int number) {
        this.world = world;
        time = world.time;
        url = URI.create("http://gateway-" + number);
        long clockError = time.between(-300, 300);
        clock = new StampClock(() -> time.nowMicros() + clockError);
        MemoryBudget memory = new MemoryBudget(0, pools::add);
        long size = world.poolBytes;
        budget = new Pools(
                memory.pool("queued", size),
                memory.pool("routing", size),
                memory.pool("forwarding", size),
                memory.pool("unwritten", size),
                memory.pool("bags", size));
        LongSupplier nanos = () -> time.nowMicros() * 1000;
        senders = new Senders(GROUP_PACE, nanos, clock);
        queues = new Queues(budget.queued(), size, nanos);
        var repeatable = new RecentTransfers(Dispatcher.KEY_MEMORY, 20, nanos);
        dispatcher = new Dispatcher(url.getHost(), senders, queues, repeatable, this, budget.routing(), this);
        lastStamps = new LastStamps(clock, world.rememberedStreams);
        lostPosts = new LostPosts(clock, this::after);
        fromNaming = newWire();
        redis = newChannel(null);
        servers = budget.forwardingTo((message, outcome) -> answer(
                redis.call(() -> completedFuture(world.redis.store(message, () -> world.arrived(message)))), outcome));
        watch();
    }

    Wire newWire() {
        return new Wire(time, () -> runsFromMicros);
    }

    void after(long micros, Runnable task) {
        time.after(micros, () -> {
            if (isRunning()) {
                task.run();
            } else if (!isDead()) {
                after(runsFromMicros - time.nowMicros() + time.between(0, 20 * MILLI), task);
            }
        });
    }

    boolean isRunning() {
        return runsFromMicros <= time.nowMicros();
    }

    boolean isDead() {
        return runsFromMicros == Long.MAX_VALUE;
    }

    void standStillUntil(long micros) {
        runsFromMicros = micros;
    }

    void tell(Runnable news) {
        fromNaming.carry(news);
    }

    void learn(List<GatewayProcess> gateways, Map<String, GatewayProcess> peers) {
        boolean gatewaysChanged = !gateways.equals(gatewaysSeen);
        Map<String, GatewayProcess> before = peersSeen;
        gatewaysSeen = gateways;
        peersSeen = peers;
        if (gatewaysChanged) {
            senders.onGatewaysChanged(
                    peer -> world.isHosted(peer) && homeOf(peer).isPresent());
        }
        peers.forEach((peer, at) -> {
            if (!at.equals(before.get(peer)) && !at.equals(this) && !world.isHosted(peer)) {
                dispatcher.onSenderMoved(peer);
            }
        });
        before.keySet().forEach(dispatcher::checkTarget);
    }

    void addSocket(String peer, Destination socket) {
        sockets.put(peer, budget.writingTo(new OnceOnly(this::claim, lastStamps.guard(socket))));
    }

    void removeSocket(String peer) {
        sockets.remove(peer);
    }

    Optional<URI> homeOf(String peer) {
        List<String> urls =
                gatewaysSeen.stream().map(gateway -> gateway.url.toString()).toList();
        return Rendezvous.pick(peer, urls).map(URI::create).filter(home -> !home.equals(url));
    }

    /** @param waits whether the answer is the outcome, or comes at once */
    CompletableFuture<?> send(Optional<URI> home, Envelope envelope, RawJson data, long latestStamp, boolean waits) {
        if (home.isPresent()) {
            GatewayProcess other = world.gatewayAt(home.get());
            return lostPosts.holdBack(
                    linkTo(other).call(() -> other.send(Optional.empty(), envelope, data, latestStamp, waits)),
                    latestStamp);
        }
        try {
            Transfer transfer =
                    dispatcher.send(envelope, Contents.of(new Structure("NOTE", data), LAYER), THROTTLE, latestStamp);
            if (!accepted.contains(transfer)) {
                accepted.add(transfer);
            }
            keepTicking();
            return waits ? transfer.outcome() : completedFuture(null);
        } catch (Refusal refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
    }

    @Override
    public Destination find(String target) {
        return route(target, peersSeen.get(target));
    }

    @Override
    public CompletableFuture<Optional<Destination>> lookUp(String target) {
        return redis.call(() -> completedFuture(Optional.ofNullable(world.gatewayOf(target))))
                .thenApply(gateway -> Optional.ofNullable(route(target, gateway.orElse(null))));
    }

    @Override
    public Destination nowhere() {
        return (message, outcome) -> answer(
                redis.call(() -> completedFuture(world.redis.peek(
                        message, Outcome.peerOffline(message.envelope().target())))),
                outcome);
    }

    @Override
    public void delivered(int packetCount) {
        outcomes++;
    }

    @Override
    public void failed(String id, Refusal refusal) {
        outcomes++;
    }

    private Destination route(String target, GatewayProcess registeredAt) {
        if (!target.equals(World.ROAMER)) {
            return servers;
        }
        if (sockets.containsKey(target) || registeredAt == null || registeredAt.equals(this)) {
            return sockets.get(target);
        }
        return budget.forwardingTo(new Link(this, registeredAt));
    }

    private record Link(GatewayProcess from, GatewayProcess to) implements Destination {
        @Override
        public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
            answer(from.linkTo(to).call(() -> to.deliverHere(message)), outcome);
        }
    }

    private CompletableFuture<Outcome> deliverHere(PeerMessage message) {
        CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        sockets.getOrDefault(message.envelope().target(), (same, absent) -> absent.accept(new Outcome.NotHere()))
                .deliver(
                        message,
                        result -> assertThat(outcome.complete(result))
                                .as("a second outcome")
                                .isTrue());
        return outcome;
    }

    private CompletableFuture<Claims.Claim> claim(List<PeerMessage> messages) {
        return redis.call(() -> completedFuture(world.redis.claim(messages))).thenApply(verdicts -> new Claims.Claim() {
            @Override
            public Outcome verdict(int index) {
                return verdicts.get(index);
            }

            @Override
            public CompletableFuture<?> settle(List<Outcome> results) {
                return redis.call(() -> {
                            IntStream.range(0, messages.size())
                                    .filter(index -> verdicts.get(index) == null)
                                    .forEach(index -> world.redis.settle(messages.get(index), results.get(index)));
                            return completedFuture(true);
                        })
                        .exceptionally(failure -> false);
            }
        });
    }

    private static void answer(CompletableFuture<Outcome> call, Consumer<Outcome> outcome) {
        call.exceptionally(Outcome::failed).thenAccept(outcome).exceptionally(World::broken);
    }

    private Channel linkTo(GatewayProcess other) {
        return links.computeIfAbsent(other, this::newChannel);
    }

    private Channel newChannel(GatewayProcess other) {
        channels.add(new Channel(this, other));
        return channels.get(channels.size() - 1);
    }

    private void watch() {
        clock.nowMicros();
        List.copyOf(channels).forEach(Channel::watch);
        after(SECOND, this::watch);
    }

    private void keepTicking() {
        if (!ticking && !queues.isEmpty()) {
            ticking = true;
            after(50 * MILLI, () -> {
                ticking = false;
                dispatcher.tick();
                keepTicking();
            });
        }
    }
}
