package dev.shardwire.gateway.simulation;

import static dev.shardwire.gateway.simulation.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.wire.memory.Pool;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Gateways, players and the faults of one seed, and the checks on what comes of them. */
final class World {
    /** The target with a socket. The others are an inbox and a group. */
    static final String ROAMER = "roamer";

    private static final long BUSY_MICROS = 30 * SECOND;
    private static final ThreadLocal<List<Throwable>> THROWN = ThreadLocal.withInitial(ArrayList::new);

    record Tally(int sent, int arrived) {}

    final Timeline time;
    final FakeRedis redis = new FakeRedis();
    final boolean hasFaults;
    final long poolBytes;
    final int rememberedStreams;

    private final long busyUntilMicros;
    private final List<GatewayProcess> gateways = new ArrayList<>();
    private final List<GatewayProcess> registered = new ArrayList<>();
    private final Map<String, Connection> connections = new HashMap<>();
    private final List<Player> players = new ArrayList<>();
    private final Map<String, List<Integer>> arrived = new HashMap<>();
    private final Map<String, Set<Integer>> written = new HashMap<>();

    World(long seed, boolean hasFaults) {
        this.hasFaults = hasFaults;
        time = new Timeline(seed);
        busyUntilMicros = time.nowMicros() + BUSY_MICROS;
        poolBytes = hasFaults && time.oneIn(3) ? 20_000 : 1 << 20;
        rememberedStreams = hasFaults && time.oneIn(3) ? 2 : 100;
    }

    /** Keeps a failure in a future's callback from being swallowed. */
    static Void broken(Throwable failure) {
        THROWN.get().add(failure);
        return null;
    }

    /** Does nothing if the answer has been given up. */
    static <T> void complete(CompletableFuture<T> answer, T value, Throwable failure) {
        if (failure == null) {
            answer.complete(value);
        } else {
            answer.completeExceptionally(failure);
        }
    }

    Tally run() {
        THROWN.get().clear();
        IntStream.range(0, 3).forEach(unused -> startGateway());
        time.runFor(SECOND);
        players.add(new Player(this, ROAMER, Player.Style.LISTENS, ROAMER, false));
        for (Player.Style style : List.of(Player.Style.POSTS, Player.Style.SENDS_ONCE, Player.Style.NUMBERS)) {
            for (String target : List.of(ROAMER, time.anyOf(List.of("inbox", "/guild")))) {
                boolean hosted = style == Player.Style.POSTS || time.oneIn(2);
                players.add(new Player(this, style + " to " + target, style, target, hosted));
            }
        }
        players.forEach(Player::start);
        while (hasFaults && isBusy()) {
            time.runFor(time.between(0, 4 * SECOND));
            breakSomething();
        }
        time.runFor(BUSY_MICROS + 30 * SECOND);
        for (int minutes = 0; minutes < 10 && !players.stream().allMatch(Player::isSettled); minutes++) {
            time.runFor(60 * SECOND);
        }
        assertThat(THROWN.get()).isEmpty();
        players.forEach(this::check);
        gateways.stream().filter(gateway -> !gateway.isDead()).forEach(World::check);
        return new Tally(
                players.stream().mapToInt(player -> player.sent).sum(),
                arrived.values().stream().mapToInt(List::size).sum());
    }

    boolean isBusy() {
        return time.nowMicros() < busyUntilMicros;
    }

    boolean isHosted(String peer) {
        return players.stream().anyMatch(player -> player.hosted && player.id.equals(peer));
    }

    GatewayProcess anyRunningGateway() {
        return time.anyOf(registered.stream().filter(GatewayProcess::isRunning).toList());
    }

    GatewayProcess gatewayAt(URI url) {
        return gateways.stream()
                .filter(gateway -> gateway.url.equals(url))
                .findAny()
                .orElseThrow();
    }

    GatewayProcess gatewayOf(String peer) {
        return connections.containsKey(peer) ? connections.get(peer).gateway : null;
    }

    Connection logIn(String peer, boolean hosted) {
        Connection connection = new Connection(this, anyRunningGateway(), peer, hosted);
        Connection earlier = connections.put(peer, connection);
        if (earlier != null) {
            earlier.gateway.tell(earlier::supersede);
        }
        publishRegistry();
        return connection;
    }

    void closed(String peer, Connection connection) {
        if (connections.remove(peer, connection)) {
            publishRegistry();
        }
        if (!connection.gateway.equals(gatewayOf(peer))) {
            connection.gateway.removeSocket(peer);
        }
    }

    void written(PeerMessage message) {
        written.computeIfAbsent(message.envelope().sender(), unused -> new HashSet<>())
                .add(numberOf(message));
    }

    void arrived(PeerMessage message) {
        written(message);
        arrived.computeIfAbsent(message.envelope().sender(), unused -> new ArrayList<>())
                .add(numberOf(message));
    }

    private void breakSomething() {
        GatewayProcess victim = anyRunningGateway();
        boolean isSpare = registered.stream().filter(GatewayProcess::isRunning).count() > 1;
        switch ((int) time.between(0, 7)) {
            case 0 -> startGateway();
            case 1, 2 -> {
                if (isSpare) {
                    stop(
                            victim,
                            time.oneIn(3) ? Long.MAX_VALUE : time.nowMicros() + time.between(3 * SECOND, 20 * SECOND));
                }
            }
            case 3 -> {
                Channel channel = time.anyOf(victim.channels);
                channel.holdFor(time.between(0, 10 * SECOND));
                victim.after(time.between(0, 2 * SECOND), channel::cut);
            }
            case 4 -> players.get(0).move();
            default -> time.anyOf(players).move();
        }
    }

    private void startGateway() {
        gateways.add(new GatewayProcess(this, gateways.size()));
        register(gateways.get(gateways.size() - 1));
    }

    /** The registry drops a gateway that stays away, and lists it again when it is back. */
    private void stop(GatewayProcess gateway, long untilMicros) {
        gateway.standStillUntil(untilMicros);
        time.after(time.between(2 * SECOND, 8 * SECOND), () -> {
            if (!gateway.isRunning() && registered.remove(gateway)) {
                connections.values().removeIf(connection -> connection.gateway.equals(gateway));
                publishRegistry();
                gateway.after(0, () -> register(gateway));
            }
        });
    }

    private void register(GatewayProcess gateway) {
        registered.add(gateway);
        publishRegistry();
    }

    private void publishRegistry() {
        List<GatewayProcess> listed = List.copyOf(registered);
        Map<String, GatewayProcess> peers = new HashMap<>();
        connections.forEach((peer, connection) -> peers.put(peer, connection.gateway));
        gateways.forEach(gateway -> gateway.tell(() -> gateway.learn(listed, peers)));
    }

    private void check(Player player) {
        List<Integer> numbers = arrived.getOrDefault(player.id, List.of());
        Set<Integer> left = written.getOrDefault(player.id, Set.of());
        assertThat(numbers).as("at most once: " + player.id).doesNotHaveDuplicates();
        assertThat(numbers).as("in order: " + player.id).isSorted();
        assertThat(left).as("told delivered: " + player.id).containsAll(player.toldDelivered);
        assertThat(player.toldRefused).as("told refused: " + player.id).noneMatch(left::contains);
        assertThat(player.isSettled())
                .as("every send is answered: " + player.id)
                .isTrue();
    }

    private static void check(GatewayProcess gateway) {
        assertThat(gateway.accepted)
                .as("an outcome for each")
                .allMatch(transfer -> transfer.outcome().isDone());
        assertThat(gateway.outcomes).as("one outcome for each").isEqualTo(gateway.accepted.size());
        assertThat(gateway.dispatcher.unfinished()).as("unfinished").isZero();
        for (Pool pool : gateway.pools) {
            assertThat(pool.usedBytes()).as("leases of " + pool.name()).isZero();
        }
    }

    private static int numberOf(PeerMessage message) {
        return (Integer) message.contents().structure().data().as(List.class).get(0);
    }
}
