package dev.shardwire.system.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.bus.client.Subscription;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Publishes and deliveries in runs, on raw sockets and between Java clients of two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class BusRunsIT {
    private static final int BURST = 3_000;

    private final Http router;
    private final BusClient one;
    private final BusClient two;
    private final String zone;

    BusRunsIT(Suite suite) {
        router = suite.bus(0).http();
        one = BusClient.to(URI.create(suite.bus(0).url())).start();
        two = BusClient.to(URI.create(suite.bus(1).url())).start();
        zone = Ship.with(router, "/zone").path("/zone");
    }

    @AfterEach
    void stop() {
        one.close();
        two.close();
    }

    @Test
    void aBurstReachesEachKindOfSubscriberAsSinglePublishesWould() {
        List<Message> heard = Collections.synchronizedList(new ArrayList<>());
        Subscription subscription = two.subscribe(zone, "t", heard::add);
        get(subscription.ready());
        try (TestSocket plain = router.socket("/v1/ws")) {
            plain.ok(Map.of("type", "subscribe", "sub", "s", "bus", zone));

            List<String> ids = burst(
                            BURST,
                            n -> Publication.of(zone, "t", RawJson.of(n)).withHeaders(Map.of("h", "é" + n / 100)))
                    .stream()
                    .map(BusRunsIT::get)
                    .toList();

            List<JsonNode> texts = plain.await("message", BURST);
            Await.until("the burst", () -> heard.size() == BURST);
            assertThat(Ship.texts(texts, "id")).isEqualTo(ids);
            assertThat(heard).map(Message::id).isEqualTo(ids);
            assertThat(heard).map(Message::cursor).isEqualTo(Ship.texts(texts, "cursor"));
            assertThat(heard)
                    .map(message -> message.data() + message.headers().get("h"))
                    .isEqualTo(IntStream.range(0, BURST)
                            .mapToObj(n -> n + "é" + n / 100)
                            .toList());
            assertThat(plain.drainBinary()).isEmpty();
        }
    }

    @Test
    void aBurstOfTransientMessagesKeepsItsOrder() {
        List<Integer> heard = Collections.synchronizedList(new ArrayList<>());
        get(two.subscribe(zone, "t", message -> heard.add(message.data().as(Integer.class)))
                .ready());
        get(one.publish(zone, "connected", RawJson.NULL));

        burst(500, n -> Publication.of(zone, "t", RawJson.of(n)).asTransient()).forEach(BusRunsIT::get);

        Await.until("the burst", () -> heard.size() == 500);
        assertThat(heard).isEqualTo(IntStream.range(0, 500).boxed().toList());
    }

    @Test
    void aBadValueFailsAloneAndAMissingBusFailsEach() {
        Map<Integer, String> bad = Map.of(3, "{", 4, "1,\"retain\":1", 9, "[".repeat(101) + "]".repeat(101));
        get(one.publish(zone, "connected", RawJson.NULL));

        var mixed = burst(
                10,
                n -> Publication.of(
                        zone, "t", new RawJson(bad.getOrDefault(n, "1").getBytes(UTF_8))));
        var lost = burst(10, n -> Publication.of(zone + "/none", "t", RawJson.NULL));
        var misnamed = burst(10, n -> Publication.of(zone, "t.*", RawJson.NULL));

        assertThat(mixed)
                .map(BusRunsIT::outcomeOf)
                .containsExactly("ok", "ok", "ok", "bad-json", "bad-json", "ok", "ok", "ok", "ok", "too-deep");
        assertThat(lost).map(BusRunsIT::outcomeOf).containsOnly("not-found");
        assertThat(misnamed).map(BusRunsIT::outcomeOf).containsOnly("bad-request");
        assertThat(router.get("/v1/messages?pattern=t&bus=" + zone).json().path("messages"))
                .hasSize(7);
    }

    @Test
    void aBurstWithOneKeyIsPublishedOnce() {
        get(one.publish(zone, "connected", RawJson.NULL));

        var repeats = burst(10, n -> Publication.of(zone, "t", RawJson.NULL).withKey("k"));

        assertThat(repeats).map(BusRunsIT::get).containsOnly(get(repeats.get(0)));
    }

    @Test
    void aRunIsAnsweredInPartsAndItsRepeatIsPublishedOnce() {
        try (TestSocket socket = router.header(Run.HEADER, "true").socket("/v1/ws")) {
            socket.ok(Map.of("type", "subscribe", "sub", "s", "bus", zone));
            socket.ok(Map.of("type", "producer", "id", zone));
            socket.sendBinary(publishes("first", 1, "1", "2", "3", "4"));
            JsonNode ok = socket.awaitRef("first");
            Run delivered = new Run(socket.awaitBinary());

            socket.sendBinary(publishes("again", 3, "3", "4", "5"));
            List<JsonNode> parts = List.of(socket.awaitRef("again"), socket.awaitRef("again"));

            assertThat(List.of(ok, parts.get(0), parts.get(1)))
                    .map(part -> part.path("first") + "+" + part.path("count"))
                    .containsExactly("0+4", "0+2", "2+1");
            assertThat(parts.get(0).path("id").asString())
                    .isEqualTo(ok.path("id").asString().replaceFirst("1$", "3"));
            assertThat(Frames.trusted(delivered.head()).single().text("id"))
                    .isEqualTo(ok.path("id").asString());
            assertThat(delivered.size()).isEqualTo(4);
            assertThat(socket.await("message").path("data").asInt()).isEqualTo(5);
        }
    }

    @Test
    void whatIsNoRunOfPublishesIsRefusedAndTheSocketGoesOn() {
        try (TestSocket socket = router.header(Run.HEADER, "true").socket("/v1/ws")) {
            socket.sendBinary(new byte[] {0, 0, 0, 9, 1});
            assertThat(socket.await("error").path("detail").asString()).contains("must be a run");
            socket.sendBinary(run(Map.of("type", "subscribe", "ref", "r", "sub", "s", "bus", zone), "1"));
            assertThat(socket.awaitRef("r").path("detail").asString()).contains("Only 'publish'");
            for (String field : List.of("data", "key", "stream")) {
                socket.sendBinary(run(Map.of("type", "publish", "ref", field, field, "x"), "1", "2"));
                assertThat(socket.awaitRef(field).path("detail").asString()).contains("leave out 'data', 'key'");
            }
            socket.ok(Map.of("type", "subscribe", "sub", "s", "bus", zone));
        }
    }

    @Test
    void theJavaClientsSocketAgreesToRuns() {
        var agreed = new CompletableFuture<Integer>();
        var target = new ReconnectingSocket.Target(
                "a router", () -> List.of(one.router().orElseThrow()), "/v1/ws", () -> null, Duration.ofSeconds(30));
        get(one.publish(zone, "connected", RawJson.NULL));
        var socket = new AtomicReference<ReconnectingSocket>();
        socket.set(new ReconnectingSocket(one.loop(), target, new ReconnectingSocket.Listener() {
            @Override
            public void onOpen() {
                agreed.complete(socket.get().maxRunBytes());
                socket.get().close();
            }

            @Override
            public void onFrame(Frame frame) {}

            @Override
            public void onClose(CloseReason reason) {}
        }));

        socket.get().start();

        assertThat(get(agreed)).isEqualTo(Limits.DEFAULT.maxMessageBytes());
    }

    /** On the client's loop, so that they leave together. */
    private List<CompletableFuture<String>> burst(int count, IntFunction<Publication> publication) {
        return get(CompletableFuture.supplyAsync(
                () -> IntStream.range(0, count)
                        .mapToObj(publication)
                        .map(one::publish)
                        .toList(),
                one.loop()));
    }

    private byte[] publishes(String ref, int seq, String... values) {
        return run(Map.of("type", "publish", "ref", ref, "seq", seq, "bus", zone, "topic", "t"), values);
    }

    private static byte[] run(Map<String, ?> head, String... values) {
        return Run.body(
                Stream.concat(Stream.of(Json.bytes(head)), Stream.of(values).map(value -> value.getBytes(UTF_8)))
                        .toList());
    }

    private static String outcomeOf(CompletableFuture<String> publish) {
        return get(publish.handle((id, failure) -> failure == null ? "ok" : ((Refusal) failure).code()));
    }

    private static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(30, SECONDS).join();
    }
}
