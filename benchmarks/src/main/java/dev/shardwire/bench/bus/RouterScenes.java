package dev.shardwire.bench.bus;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.HttpConnection;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.Workload;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Tokens;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One publisher and its subscribers on our router, each on a socket of its own. */
final class RouterScenes {
    static final String TOPIC = "world.event";

    private static final String SIMULATED = "\"size\":1,";
    private static final int CROWD_SOCKETS = 100;
    private static final int BUSES_EACH = 100;
    private static final int SUBSCRIPTIONS_EACH = 1_000;
    /** None matches the topic, though some share its first or last token. */
    private static final List<String> OTHER_PATTERNS =
            List.of("chat.room-%d", "world.sector-%d.>", "player.%d.*", "*.trade-%d", "guild-%d.event");

    private final Payloads events = Payloads.events();
    private final Loop loop;
    private final Service router;
    private final Http admin;
    private final String query;

    RouterScenes(Loop loop, Service router, @Nullable Tokens tokens) {
        this.loop = loop;
        this.router = router;
        admin = tokens == null ? router.http() : router.http().token(tokens.admin());
        query = tokens == null
                ? ""
                : "&access_token="
                        + tokens.mint("bench", "bus:subscribe bus:publish", Map.of("buses", List.of("/world")));
    }

    /** From one leaf to all 100 of a three-level tree. As on core NATS, only a failed publish is answered. */
    Lane fanOut(boolean batch) {
        List<Tally> deliveries = IntStream.range(0, BusBenchmarks.SUBSCRIBERS)
                .mapToObj(i -> subscribe(create("/world/r" + i / 10 + "/z" + i % 10), batch))
                .toList();
        return new Lane(publisher(connect(batch), "/world/r0/z0", false), deliveries, List.of());
    }

    /** Across a tree of 7 buses, with every publish acknowledged. */
    Lane pair() {
        List.of("/world/r0/z0", "/world/r0/z1", "/world/r1/z0", "/world/r1/z1").forEach(this::create);
        FrameSocket socket = connect(true);
        Tally deliveries = subscribe("/world/r1/z1", true);
        return new Lane(publisher(socket, "/world/r0/z0", true), List.of(deliveries), List.of(socket.oks()));
    }

    /** The same pair, in a tree that also has 10,000 other buses with 10 subscriptions each. */
    Lane pairInBigTree() {
        List<Lane> creators =
                IntStream.range(0, CROWD_SOCKETS).mapToObj(this::busCreator).toList();
        new Flood(creators, 1, 1).sendEach(loop, BUSES_EACH);
        List<Lane> subscribers = IntStream.range(0, CROWD_SOCKETS)
                .mapToObj(this::otherSubscriber)
                .toList();
        new Flood(subscribers, 100, 100).sendEach(loop, SUBSCRIPTIONS_EACH);
        return pair();
    }

    /** Between two buses of a new world, with every publish acknowledged. */
    Lane pairInWorld(String world) {
        admin.post("/v1/buses", Map.of("path", "/" + world, "world", world)).expect(201);
        admin.get("/v1/worlds/" + world).expect(200);
        FrameSocket socket = connect(true);
        Tally deliveries = subscribe(create("/" + world + "/zone"), true);
        return new Lane(publisher(socket, "/" + world, true), List.of(deliveries), List.of(socket.oks()));
    }

    /** The tree of {@link #fanOut} in a paused world, where no two leaves have the same latency. */
    Workload stepping() {
        List<String> leaves = IntStream.range(0, BusBenchmarks.SUBSCRIBERS)
                .mapToObj(i -> "/world/r" + i / 10 + "/z" + i % 10)
                .toList();
        List<Map<String, ?>> buses = IntStream.range(0, leaves.size())
                .<Map<String, ?>>mapToObj(
                        i -> Map.of("path", leaves.get(i), "bandwidth", 1000, "latencyMs", 1 + i * 0.37))
                .toList();
        admin.put("/v1/worlds/stepped/topology", Map.of("buses", buses)).expect(200);
        admin.patch("/v1/worlds/stepped", Map.of("speed", 0)).expect(200);
        List<Tally> arrivals =
                leaves.stream().map(leaf -> subscribe(leaf, true)).toList();
        FrameSocket socket = connect(true);
        var clock = new HttpConnection(loop, router.port());
        Sender advance = (number, count) ->
                clock.send(Bytes.of("POST /v1/worlds/stepped/advance"), new Bytes().add("{\"ms\":1000}"));
        return new Stepping(
                new Lane(publisher(socket, leaves.get(0), true, SIMULATED), arrivals, List.of()),
                socket.oks(),
                new Lane(advance, clock.replies()));
    }

    /** Simulated messages that take no time, in a running world of their own. */
    Lane simulatedInstantly() {
        Tally arrivals = subscribe(create("/calm/zone"), true);
        return new Lane(publisher(connect(true), "/calm", false, SIMULATED), List.of(arrivals), List.of());
    }

    /** A message that reaches this subscriber fails the run. */
    void listenForOtherTopic(String world) {
        FrameSocket socket = connect(true).request("subscribe", subscription("s", "/" + world + "/zone", "chat.>"));
        loop.await("a subscription", socket::isAnswered);
    }

    /** Checks that this router can deliver in a world whose lane runs through another. */
    void hearNextMessage(String world, Lane lane) {
        Tally heard = subscribe("/" + world + "/zone", true, new Tally(lane.sent()));
        lane.send(1);
        loop.await("a message through the other router", () -> heard.count() == 1 && lane.inFlight() == 0);
    }

    private Lane busCreator(int region) {
        var connection = new HttpConnection(loop, router.port());
        byte[] request = Bytes.of("POST /v1/buses");
        return new Lane(
                (number, count) ->
                        connection.send(request, new Bytes().add("{\"path\":\"" + crowdBus(region, number) + "\"}")),
                connection.replies());
    }

    private Lane otherSubscriber(int region) {
        FrameSocket socket = connect(true);
        Sender sender = socket.sender("subscribe", true, (number, frame) -> {
            String pattern = OTHER_PATTERNS
                    .get((int) (number / BUSES_EACH % OTHER_PATTERNS.size()))
                    .formatted((long) region * SUBSCRIPTIONS_EACH + number);
            frame.add(subscription("s" + number, crowdBus(region, number), pattern))
                    .addByte('}');
        });
        return new Lane(sender, socket.oks());
    }

    /** The first of each region is the region's own bus. */
    private static String crowdBus(int region, long number) {
        long zone = number % BUSES_EACH;
        return "/world/region-" + region + (zone == 0 ? "" : "/zone-" + zone);
    }

    private String create(String path) {
        admin.post("/v1/buses", Map.of("path", path)).expect(201);
        return path;
    }

    private Tally subscribe(String bus, boolean batch) {
        return subscribe(bus, batch, new Tally());
    }

    private Tally subscribe(String bus, boolean batch, Tally tally) {
        FrameSocket socket = connect(batch).receive("message", events, tally);
        loop.await("a subscription", socket.request("subscribe", subscription("s", bus, TOPIC))::isAnswered);
        return tally;
    }

    private static String subscription(String label, String bus, String pattern) {
        return "\"sub\":\"" + label + "\",\"bus\":\"" + bus + "\",\"pattern\":\"" + pattern + "\"";
    }

    private Sender publisher(FrameSocket socket, String bus, boolean acknowledged) {
        return publisher(socket, bus, acknowledged, "");
    }

    private Sender publisher(FrameSocket socket, String bus, boolean acknowledged, String otherFields) {
        byte[] head = Bytes.of(otherFields + "\"bus\":\"" + bus + "\",\"topic\":\"" + TOPIC + "\",\"data\":");
        return socket.sender("publish", acknowledged, (number, frame) -> {
            events.write(number, frame.add(head));
            frame.addByte('}');
        });
    }

    private FrameSocket connect(boolean batch) {
        return new FrameSocket(loop, router.port(), "/v1/ws?batch=" + batch + query);
    }
}
