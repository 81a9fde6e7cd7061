package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.idOf;
import static dev.shardwire.system.mqtt.RawClient.text;
import static io.netty.handler.codec.mqtt.MqttMessageType.DISCONNECT;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.lifecycle.MqttDisconnectSource;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two routers with a small log and little room, of which one is killed or stopped, while Redis loses writes. */
class MqttFaultsIT {
    private static final int QUEUE_DEPTH = 5000;

    @AutoClose
    private static final Suite suite = Suite.of(0, 2, 0)
            .mqtt()
            .set("shardwire.redis.partitions", 2)
            .set("shardwire.bus.max-log-size", "2MB")
            .set("shardwire.bus.max-queue-depth", QUEUE_DEPTH)
            .set("shardwire.bus.max-queue-idle-time", "1s")
            .set("shardwire.mqtt.max-stored-size", "128KB")
            .start();

    @AutoClose
    private final Station station = new Station(suite);

    @AfterEach
    void nothingIsLeftOfTheSessions() {
        assertThat(suite.bus(0).log() + suite.bus(1).log()).doesNotContain("ERROR");
        suite.bus(0).http().delete("/v1/buses/" + Http.escape(station.path)).expect(204);
        await().pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(suite.redis().list("KEYS", "*"))
                        .noneMatch(key -> key.matches("(?s).*:v1:(mqtt(?!-ended)|queue:|queued|job).*")));
    }

    @Test
    void streamsGoOnWhenTheirRouterIsKilledAndItsWillsArePublished() {
        int count = 2000;
        RawClient watcher = station.connect(0).subscribe("will", 1);
        station.connect(1, Station.withWill(station.clean("doomed"), "its router died", 0));
        Map<MqttQos, List<Integer>> received = Map.of(
                MqttQos.AT_LEAST_ONCE,
                new CopyOnWriteArrayList<>(),
                MqttQos.EXACTLY_ONCE,
                new CopyOnWriteArrayList<>());
        Mqtt5AsyncClient reader = failingOver("reader");
        reader.publishes(
                MqttGlobalPublishFilter.ALL,
                message -> received.get(message.getQos())
                        .add(Integer.valueOf(new String(message.getPayloadAsBytes(), UTF_8))));
        reader.subscribeWith()
                .topicFilter("stream")
                .qos(MqttQos.EXACTLY_ONCE)
                .send()
                .join();
        Mqtt5AsyncClient writer = failingOver("writer");

        List<CompletableFuture<?>> acks = new ArrayList<>();
        for (int n = 1; n <= count; n++) {
            for (MqttQos qos : received.keySet()) {
                acks.add(writer.publishWith()
                        .topic("stream")
                        .qos(qos)
                        .payload(Integer.toString(n).getBytes(UTF_8))
                        .send());
            }
            if (n == count / 2) {
                acks.get(count / 2).join();
                suite.bus(1).kill();
            }
        }
        suite.bus(1).launch();
        assertThat(CompletableFuture.allOf(acks.toArray(CompletableFuture[]::new)))
                .succeedsWithin(Duration.ofSeconds(60));

        Station.until(() -> received.values().stream().allMatch(numbers -> numbers.contains(count)));
        List<Integer> all = IntStream.rangeClosed(1, count).boxed().toList();
        assertThat(received.get(MqttQos.AT_LEAST_ONCE).stream().distinct().toList())
                .isEqualTo(all);
        assertThat(received.get(MqttQos.EXACTLY_ONCE)).isEqualTo(all);
        assertThat(watcher.take(1)).containsExactly("its router died");
        station.assertNothingFor(watcher);
        CompletableFuture.allOf(reader.disconnect(), writer.disconnect()).join();
        suite.bus(1).awaitHealthy();
    }

    @Test
    void afterARollbackEveryClientIsToldThatNoSessionIsPresent() {
        station.connect(0, station.persistent("away")).subscribe("t", 1).disconnect();
        RawClient persistent = station.connect(1, station.persistent("here")).subscribe("t", 1);
        byte[] earlier = suite.redis().snapshot();
        RawClient clean = station.connect(0, Station.withWill(station.clean("clean"), "\"cut off\"", 0))
                .subscribe("other", 0);
        station.connect(0).publish("t", "lost with Redis", 1);
        persistent.take();

        suite.redis().restore(earlier);

        assertThat(List.of(persistent.awaitEnd(), clean.awaitEnd())).allMatch(reason -> reason >= 0x80);
        Station.until(() -> suite.bus(0)
                .http()
                .get("/v1/messages?pattern=will&bus=" + station.path)
                .body()
                .contains("cut off"));
        awaitRedis();
        assertThat(station.connect(1, station.persistent("away")).isSessionPresent())
                .isFalse();
        RawClient anew = station.connect(0, station.persistent("here"));
        assertThat(anew.isSessionPresent()).isFalse();
        station.assertNothingFor(anew);
    }

    @Test
    void aSessionOutlastsARedisThatStandsStill() {
        RawClient before = station.connect(0, station.persistent("s")).subscribe("t", 1);
        RawClient publisher = station.connect(1).publish("t", 1, 1);
        int packetId = idOf(before.receive());
        suite.redis().pause();
        try {
            before.ack(PUBACK, packetId);
            assertThat(before.awaitEnd()).isEqualTo(0x89);
        } finally {
            suite.redis().resume();
        }
        publisher.close();
        awaitRedis();
        station.connect(1).publish("t", 2, 1).publish("t", 3, 1);

        RawClient after = station.connect(1, station.persistent("s"));

        assertThat(after.isSessionPresent()).isTrue();
        assertThat(Stream.generate(() -> text(after.take()))
                        .dropWhile("1"::equals)
                        .limit(2))
                .containsExactly("2", "3");
    }

    @Test
    void aSubscriberThatStopsReadingHoldsUpNobodyAndMissesNothingUntold() {
        RawClient stalled = station.connect(0).subscribe("flood", 1);
        RawClient stalledSession =
                station.connect(0, station.persistent("patient")).subscribe("flood", 1);
        RawClient healthy = station.connect(0).subscribe("flood", 1);
        RawClient publisher = station.connect(1);
        List<String> sent = Station.numbers(1, 100);

        for (String number : sent) {
            publisher.publish("flood", number + " ".repeat(200_000), 1);
            assertThat(text(healthy.take()).strip()).isEqualTo(number);
        }
        Station.until(() -> suite.bus(1)
                .http()
                .get("/v1/messages?pattern=none&bus=" + station.path)
                .json()
                .path("erased")
                .asBoolean());

        List<String> got = new ArrayList<>();
        MqttMessage next = stalled.next();
        for (; next instanceof MqttPublishMessage message; next = stalled.next()) {
            got.add(text(message).strip());
        }
        assertThat(got).hasSizeLessThan(sent.size()).isEqualTo(sent.subList(0, got.size()));
        assertThat(next.fixedHeader().messageType()).isEqualTo(DISCONNECT);
        stalledSession.close();
        RawClient resumed = station.connect(1, station.persistent("patient"));
        assertThat(resumed.take(sent.size())).map(String::strip).isEqualTo(sent);
    }

    @Test
    void onlyItsOwnOverflowEndsASessionBeforeItsExpiry() {
        station.connect(0, station.persistent("quiet")).subscribe("rare", 1).disconnect();
        station.connect(0, station.persistent("flooded")).subscribe("often", 1).disconnect();
        try (TestSocket worker = suite.bus(0).http().socket("/v1/ws")) {
            worker.ok(
                    Map.of("type", "subscribe", "sub", "w", "bus", station.path, "pattern", "none", "queue", "plain"));
        }
        station.connect(0).publish("rare", "kept", 1);

        suite.bus(1)
                .http()
                .post(
                        "/v1/messages",
                        Collections.nCopies(QUEUE_DEPTH + 1, Map.of("bus", station.path, "topic", "often", "data", 1)))
                .expect(202);

        // By now the plain queue has been idle for too long, and so has the quiet session's.
        Station.until(() -> station.queues().findValuesAsString("queue").equals(List.of("$session/quiet")));
        assertThat(station.connect(1, station.persistent("flooded")).isSessionPresent())
                .isFalse();
        assertThat(station.connect(1, station.persistent("quiet")).take(1)).containsExactly("kept");
    }

    @Test
    void pastTheirRoomFiltersAndSessionsAreRefusedAndNothingIsLost() {
        RawClient greedy = station.connect(0, station.persistent("greedy")).subscribe("first", 1);
        var atLeastOnce = MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_LEAST_ONCE);

        List<Integer> codes = IntStream.range(0, 60)
                .mapToObj(n -> greedy.subscribe(n + "/" + "x".repeat(1000), atLeastOnce))
                .toList();

        assertThat(codes).startsWith(1).endsWith(0x97);
        assertThat(station.open(1).login(station.clean("x".repeat(1000))).returnCode())
                .isEqualTo(0x97);
        greedy.disconnect();
        station.connect(0).publish("first", 1, 1);
        assertThat(station.connect(1, station.persistent("greedy")).take(1)).containsExactly("1");
    }

    @Test
    void aRouterThatStopsSaysSoAndPublishesItsWillsItself() {
        RawClient watcher = station.connect(0).subscribe("will", 1);
        RawClient leaving = station.connect(1, Station.withWill(station.persistent("leaving"), "stopped", 0));
        RawClient unready = station.open(1);

        suite.bus(1).terminate();

        assertThat(leaving.awaitEnd()).isEqualTo(0x8B);
        leaving.close();
        unready.close();
        suite.bus(1).awaitExit();
        assertThat(suite.bus(1).log()).doesNotContain("ERROR", "Exception");
        assertThat(station.sessions()
                        .valueStream()
                        .filter(one -> one.path("connected").asBoolean()))
                .hasSize(1);
        assertThat(watcher.take(1)).containsExactly("stopped");
        suite.bus(1).start();
    }

    private static void awaitRedis() {
        for (Service router : suite.services()) {
            Station.until(() -> router.http().get("/v1/buses").status() == 200);
        }
    }

    /** Begins on the second router, and goes to the first when it loses that. */
    private Mqtt5AsyncClient failingOver(String clientId) {
        Mqtt5AsyncClient client = Mqtt5Client.builder()
                .identifier(clientId)
                .serverHost(Ports.HOST)
                .serverPort(suite.bus(1).mqttPort())
                .simpleAuth()
                .username(station.path)
                .applySimpleAuth()
                .addDisconnectedListener(lost -> lost.getReconnector()
                        .reconnect(lost.getSource() != MqttDisconnectSource.USER
                                && lost.getReconnector().getAttempts() < 20)
                        .resubscribeIfSessionExpired(false)
                        .transportConfig()
                        .serverPort(suite.bus(0).mqttPort())
                        .applyTransportConfig())
                .buildAsync();
        client.connectWith().cleanStart(false).sessionExpiryInterval(600).send().join();
        return client;
    }
}
