package dev.shardwire.bench.gateway;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.Workload;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Tokens;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One zone server and its players. At each tick the server publishes every group's positions at once, and the players'
 * calls are spread evenly over each second. Both keep to their schedule through a stall, so that it counts in full.
 */
final class Game implements Workload {
    private static final int GROUPS = 20;
    private static final int MEMBERS = 50;
    private static final int PLAYERS = GROUPS * MEMBERS;
    private static final long TICK_NANOS = MILLISECONDS.toNanos(50);
    private static final long CALL_NANOS = SECONDS.toNanos(1) / PLAYERS;
    private static final int REMEMBERED = 1 << 16;

    private static final byte[] TICK = Bytes.of("\"tick\":");
    private static final byte[] POSITIONS = Bytes.of("\"positions\":");
    private static final byte[] ORDER = Bytes.of("\"order\":");
    private static final byte[] SENDER = Bytes.of("\"sender\":\"player-");
    private static final byte[] ID = Bytes.of("\"id\":\"");
    private static final byte[] REF = Bytes.of("\"ref\":");

    private final Delays updateDelays = new Delays();
    private final Delays callDelays = new Delays();
    private final List<DoubleSupplier> callFigures = new ArrayList<>();
    private final GameSocket zone;
    private final List<Player> players = new ArrayList<>();
    private final List<byte[]> positions =
            IntStream.range(0, GROUPS).mapToObj(Game::positionsOf).toList();
    private final Runnable beforeWindows;
    private final Bytes text = new Bytes();
    private final long[] tickDueAtNanos = new long[REMEMBERED];

    /** When each call that has no answer yet was due, by its number. */
    private final Map<Long, Long> unanswered = new HashMap<>();

    private long nextTickAtNanos;
    private long nextCallAtNanos;
    private long ticks;
    private long calls;
    private long served;
    private long updates;
    private long zoneRequests;
    private long zoneOks;
    private boolean isPlaying;
    private boolean isMeasuring;

    /** Returns once every player is in its group. */
    Game(Loop loop, Deployment deployment, Tokens tokens, Runnable beforeWindows) {
        this.beforeWindows = beforeWindows;
        Service router = deployment.service(Jar.BUS);
        for (int group = 0; group < GROUPS; group++) {
            router.http()
                    .token(tokens.admin())
                    .post("/v1/buses", Map.of("path", busOf(group)))
                    .expect(201);
        }
        zone = new GameSocket(
                        loop,
                        router.port(),
                        "/v1/ws?batch=true&access_token=" + tokens.mint("zone", "bus:publish bus:subscribe"))
                .on("request", this::serve)
                .on("ok", (bytes, from, to) -> zoneOks++);
        for (int group = 0; group < GROUPS; group++) {
            text.clear();
            zone.send(zoneRequest("serve")
                    .add("\"sub\":\"%d\",\"bus\":\"%s\",\"pattern\":\"p2p.request\"}".formatted(group, busOf(group))));
        }
        loop.await("the zone to serve", () -> zoneOks == zoneRequests);
        for (int number = 0; number < PLAYERS; number++) {
            players.add(new Player(loop, deployment.service(Jar.GATEWAY), tokens, number));
            if (players.size() % MEMBERS == 0) {
                loop.await("players to join", () -> players.stream().allMatch(player -> player.hasJoined));
            }
        }
    }

    @Override
    public void send() {
        if (!isPlaying) {
            isPlaying = true;
            startSchedule();
        }
        long nowNanos = System.nanoTime();
        for (; nowNanos - nextTickAtNanos >= 0; nextTickAtNanos += TICK_NANOS) {
            tick();
        }
        for (; nowNanos - nextCallAtNanos >= 0; nextCallAtNanos += CALL_NANOS) {
            unanswered.put(calls, nextCallAtNanos);
            players.get((int) (calls % PLAYERS)).call(calls++);
        }
    }

    @Override
    public long done() {
        return updates;
    }

    @Override
    public boolean isSettled() {
        return updates == ticks * PLAYERS && unanswered.isEmpty() && served == calls && zoneOks == zoneRequests;
    }

    @Override
    public void beginWindow() {
        boolean isFirst = !isMeasuring;
        if (isFirst) {
            isMeasuring = true;
            beforeWindows.run();
        }
        updateDelays.beginWindow();
        callDelays.beginWindow();
        if (isFirst) {
            startSchedule();
        }
    }

    /** The figure is that of the updates. */
    @Override
    public DoubleSupplier endWindow() {
        callFigures.add(callDelays.endWindow());
        return updateDelays.endWindow();
    }

    /** The calls' figure of each window. */
    List<Double> callFigures() {
        return callFigures.stream().map(DoubleSupplier::getAsDouble).toList();
    }

    /** The game has one pace. */
    @Override
    public void setTrickling(boolean trickling) {}

    private static String busOf(int group) {
        return "/realm/zone-" + group;
    }

    private static byte[] positionsOf(int group) {
        return Bytes.of(new Random(group)
                .ints(MEMBERS, 0, 100_000_000)
                .mapToObj(place -> "[" + place / 10_000 + "," + place % 10_000 + "]")
                .collect(Collectors.joining(",", "[", "]")));
    }

    private void startSchedule() {
        nextTickAtNanos = System.nanoTime();
        nextCallAtNanos = nextTickAtNanos;
    }

    private Bytes zoneRequest(String type) {
        return text.add("{\"type\":\"")
                .add(type)
                .add("\",")
                .add(REF)
                .addDecimal(++zoneRequests)
                .addByte(',');
    }

    private void tick() {
        text.clear();
        for (int group = 0; group < GROUPS; group++) {
            text.addByte(group == 0 ? '[' : ',');
            zoneRequest("publish")
                    .add("\"bus\":\"" + busOf(group) + "\",\"topic\":\"p2p.group\",\"transient\":true,")
                    .add("\"replaces\":\"positions-" + group + "\",\"data\":{\"prefix\":\"POS\",\"data\":{")
                    .add(TICK)
                    .addDecimal(ticks)
                    .addByte(',')
                    .add(POSITIONS)
                    .add(positions.get(group))
                    .add("}}}");
        }
        tickDueAtNanos[(int) (ticks++ % REMEMBERED)] = nextTickAtNanos;
        zone.send(text.addByte(']'));
    }

    private void serve(byte[] bytes, int from, int to) {
        long order = GameSocket.numberAfter(ORDER, bytes, from, to);
        if (GameSocket.numberAfter(SENDER, bytes, from, to) != order % PLAYERS) {
            throw Scan.unexpected("A call has the wrong sender", bytes, from, to);
        }
        served++;
        int id = GameSocket.after(ID, bytes, from, to);
        text.clear();
        zone.send(zoneRequest("reply")
                .add(ID)
                .add(bytes, id, Scan.indexOf(bytes, id, to, '"'))
                .add("\",\"data\":{")
                .add(ORDER)
                .addDecimal(order)
                .add(",\"price\":30}}"));
    }

    private final class Player {
        private static final long JOIN_REF = 1;

        private final int group;
        private final GameSocket socket;
        private final Tally ticksSeen = new Tally();
        private boolean hasJoined;

        Player(Loop loop, Service gateway, Tokens tokens, int number) {
            group = number % GROUPS;
            String id = "player-" + number;
            String token = tokens.mint(id, "peer", Map.of("buses", List.of(busOf(group))));
            socket = new GameSocket(
                            loop,
                            gateway.port(),
                            "/v1/ws?batch=true&objects=POS&attempt=1&session=" + id + "&access_token=" + token)
                    .on("object", this::onUpdate)
                    .on("ok", this::onOk)
                    .on("ready", (bytes, from, to) -> {});
            socket.send(
                    text.clear().add("{\"type\":\"join\",\"ref\":" + JOIN_REF + ",\"bus\":\"" + busOf(group) + "\"}"));
        }

        void call(long order) {
            socket.send(text.clear()
                    .add("{\"type\":\"request\",")
                    .add(REF)
                    .addDecimal(JOIN_REF + 1 + order)
                    .add(",\"target\":\"" + busOf(group) + "\",\"prefix\":\"BUY\",\"data\":{")
                    .add(ORDER)
                    .addDecimal(order)
                    .add(",\"item\":\"sword\"}}"));
        }

        private void onUpdate(byte[] bytes, int from, int to) {
            long tick = GameSocket.numberAfter(TICK, bytes, from, to);
            ticksSeen.arrived(tick);
            int at = GameSocket.after(POSITIONS, bytes, from, to);
            byte[] sent = positions.get(group);
            if (!Arrays.equals(bytes, at, Math.min(to, at + sent.length), sent, 0, sent.length)) {
                throw Scan.unexpected("An update is not its group's", bytes, from, to);
            }
            updates++;
            updateDelays.onArrival(tickDueAtNanos[(int) (tick % REMEMBERED)]);
        }

        private void onOk(byte[] bytes, int from, int to) {
            long ref = GameSocket.numberAfter(REF, bytes, from, to);
            if (ref == JOIN_REF) {
                hasJoined = true;
                return;
            }
            long order = ref - JOIN_REF - 1;
            Long dueAtNanos = unanswered.remove(order);
            if (dueAtNanos == null || GameSocket.numberAfter(ORDER, bytes, from, to) != order) {
                throw Scan.unexpected("A reply is not that of its call", bytes, from, to);
            }
            callDelays.onArrival(dueAtNanos);
        }
    }
}
