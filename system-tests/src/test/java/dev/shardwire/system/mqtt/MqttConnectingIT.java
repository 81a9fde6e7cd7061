package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.properties;
import static dev.shardwire.system.mqtt.RawClient.property;
import static dev.shardwire.system.mqtt.RawClient.text;
import static io.netty.handler.codec.mqtt.MqttMessageType.CONNACK;
import static io.netty.handler.codec.mqtt.MqttProperties.ASSIGNED_CLIENT_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the standards say of a connection's start and end. */
@SharedSuite(Setup.LOCAL_MODE)
class MqttConnectingIT {
    private final Suite suite;

    @AutoClose
    private final Station station;

    MqttConnectingIT(Suite suite) {
        this.suite = suite;
        station = new Station(suite);
    }

    @Test
    void aClientThatNamesNoBusIsOnMqtt() {
        RawClient nameless =
                station.connect(0, station.version3("").username(null)).subscribe("unnamed/#", 1);
        station.connect(1, station.clean("").username("ann")).publish("unnamed/x", 1, 1);

        assertThat(text(nameless.take())).isEqualTo("1");
        assertThat(suite.bus(0)
                        .http()
                        .get("/v1/messages?bus=/mqtt&pattern=unnamed.x")
                        .json()
                        .path("messages"))
                .hasSize(1);
    }

    @Test
    void anUnknownBusIsRefusedWithTheCause() {
        RawClient five = station.open(0).login(station.clean("a").username("/nowhere"));

        assertThat(five.returnCode()).isEqualTo(0x86);
        assertThat(five.told(REASON_STRING)).asString().contains("'/nowhere'", "POST /v1/buses");
        assertThat(five.next()).isNull();
        assertThat(station.open(0)
                        .login(station.version3("a").username("/nowhere"))
                        .returnCode())
                .isEqualTo(4);
    }

    @Test
    void theConnAckSaysWhatTheRouterHasDecided() {
        RawClient client = station.connect(0, station.persistent("", property(SESSION_EXPIRY_INTERVAL, -1)));

        assertThat(client.told(ASSIGNED_CLIENT_IDENTIFIER))
                .isEqualTo(station.sessions().at("/0/clientId").asString());

        assertThat(client.told(SESSION_EXPIRY_INTERVAL)).isEqualTo(30 * 86_400);
        assertThat(client.told(MAXIMUM_PACKET_SIZE)).isEqualTo(1 << 20);
        RawClient modest = station.connect(0, station.persistent("x".repeat(1024)));
        assertThat(Stream.of(ASSIGNED_CLIENT_IDENTIFIER, SESSION_EXPIRY_INTERVAL)
                        .map(modest::told))
                .containsOnlyNulls();
    }

    @Test
    void aConnectThatCannotBeServedGetsItsCode() {
        assertThat(station.open(0)
                        .login(station.version3("").cleanSession(false))
                        .returnCode())
                .isEqualTo(2);
        assertThat(station.open(0).login(station.clean("x".repeat(1025))).returnCode())
                .isEqualTo(0x85);
        assertThat(station.open(0)
                        .login(station.clean("a").properties(properties(property(AUTHENTICATION_METHOD, "SCRAM"))))
                        .returnCode())
                .isEqualTo(0x8C);
        var future = (MqttConnAckMessage)
                station.open(0).sendHex("10 0c 0004 4d515454 06 02 003c 0000").expect(CONNACK);
        assertThat(future.variableHeader().connectReturnCode().byteValue()).isEqualTo((byte) 1);
        assertThat(station.open(0)
                        .sendBytes("GET / HTTP/1.1\r\n".getBytes(UTF_8))
                        .next())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "10 0d 0004 4d515454 05 02 003c 00 0000, 0x82, a second CONNECT",
        "36 06 0001 61 0001 00,                  0x81, QoS 3",
        "30 04 0001 23 00,                       0x81, a wildcard in a topic",
        "30 05 0002 c328 00,                     0x81, a topic that is not UTF-8",
        "30 03 0000 00,                          0x82, no topic",
        "30 07 0001 61 03 23 0021,               0x94, an alias past the maximum",
        "30 08 0001 61 04 0101 0101,             0x82, a property twice",
        "82 08 0001 00 0002 6123 00,             0x82, a filter with # inside a level",
        "80 07 0001 00 0001 61 00,               0x81, a SUBSCRIBE with the wrong flags",
        "e0 07 00 05 11 00000001,                0x82, an expiry for a session that had none",
        "30 ffff7f,                              0x95, two million bytes that never come",
    })
    void aBadPacketEndsTheConnectionWithItsReasonAndPublishesTheWill(String hex, String reason, String what) {
        RawClient watcher = station.connect(1).subscribe("will", 1);

        RawClient breaker = station.connect(0, Station.withWill(station.clean("breaker"), "broke", 0));

        assertThat(breaker.sendHex(hex).awaitEnd()).as(what).isEqualTo(Integer.decode(reason));
        assertThat(text(watcher.take())).isEqualTo("broke");
    }

    @Test
    void packetsMayBeSplitAndJoinedAndSentBeforeTheConnAck() throws IOException {
        RawClient watcher = station.connect(0).subscribe("#", 0);
        RawClient hasty = station.open(0);
        var all = new ByteArrayOutputStream();
        all.write(hasty.encode(station.version3("hasty")
                .password("p".repeat(60_000).getBytes(UTF_8))
                .build()));
        all.write(HexFormat.of().parseHex("3004000161" + "31" + "3004000161" + "32" + "e000"));
        byte[] bytes = all.toByteArray();

        hasty.sendBytes(Arrays.copyOf(bytes, 2))
                .sendBytes(Arrays.copyOfRange(bytes, 2, 30_000))
                .sendBytes(Arrays.copyOfRange(bytes, 30_000, bytes.length))
                .close();

        assertThat(watcher.take(2)).containsExactly("1", "2");
    }

    @Test
    void aBurstBehindTheConnectIsReadToItsEndAfterTheClientHasClosed() throws IOException {
        RawClient watcher = station.connect(0).subscribe("a", 0).subscribe("will", 0);
        RawClient hasty = station.open(0);
        var all = new ByteArrayOutputStream();
        all.write(hasty.encode(
                Station.withWill(station.version3("hasty"), "lost", 0).build()));
        all.write(HexFormat.of().parseHex("300400016131".repeat(2000) + "300400016132" + "e000"));

        hasty.sendBytes(all.toByteArray()).finishSending().expect(CONNACK);

        assertThat(watcher.take(2001)).endsWith("1", "2");
        assertThat(hasty.next()).isNull();
        station.assertNothingFor(watcher);
    }

    @Test
    void aWillThatClearsGoesBeforeWhatTheNextConnectionRetains() {
        station.connect(0, Station.withWill(station.clean("lamp"), "", 0).willRetain(true))
                .retain("will", "on", 1)
                .retain("other", "kept", 1);
        RawClient watcher = station.connect(1).subscribe("will", 1);

        station.connect(1, station.clean("lamp")).retain("will", "on again", 1);

        assertThat(watcher.take(3)).containsExactly("on", "", "on again");
        assertThat(station.connect(0).subscribe("#", 1).take(2)).containsExactly("kept", "on again");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aTakeoverTellsTheOlderWhyAndItsWillComesBeforeTheNewerSpeaks(int router) {
        RawClient watcher = station.connect(0).subscribe("will", 1);
        RawClient older = station.connect(0, Station.withWill(station.clean("twin"), "gone", 0));

        station.connect(router, station.clean("twin")).publish("will", "back", 1);

        assertThat(older.awaitEnd()).isEqualTo(0x8E);
        assertThat(watcher.take(2)).containsExactly("gone", "back");
        station.assertNothingFor(watcher);
    }

    @Test
    void aWillIsForALostConnectionOrOneThatAsksForIt() {
        RawClient watcher = station.connect(1).subscribe("will", 1);

        station.connect(0, Station.withWill(station.clean("polite"), "never", 0))
                .disconnect();
        station.connect(0, Station.withWill(station.clean("asking"), "asked", 0))
                .sendHex("e0 01 04");
        assertThat(text(watcher.take())).isEqualTo("asked");
        station.connect(0, Station.withWill(station.version3("lost"), "", 0)).close();
        assertThat(text(watcher.take())).isEmpty();
        station.assertNothingFor(watcher);
    }

    @Test
    void aDelayedWillIsForgottenOnAReturnAndDueWhenItsSessionEnds() {
        RawClient watcher = station.connect(1).subscribe("will", 1);

        station.connect(0, Station.withWill(station.persistent("a"), "first", 500))
                .close();
        station.awaitAway("a");
        station.connect(1, Station.withWill(station.persistent("a"), "second", 500))
                .close();
        station.awaitAway("a");
        station.assertNothingFor(watcher);
        station.connect(0, station.clean("a"));

        assertThat(text(watcher.take())).isEqualTo("second");
    }

    @Test
    @Tag("slow")
    void timeEndsASilentConnectionItsWillsDelayAndThenItsSession() {
        RawClient watcher = station.connect(1).subscribe("will", 1);
        RawClient silent = station.connect(
                        0,
                        Station.withWill(station.persistent("silent", property(SESSION_EXPIRY_INTERVAL, 2)), "late", 1)
                                .keepAlive(1))
                .subscribe("a", 1);

        assertThat(silent.awaitEnd()).isEqualTo(0x8D);
        assertThat(text(watcher.take())).isEqualTo("late");
        Station.until(() -> station.sessions().size() == 1 && station.queues().isEmpty());
        assertThat(station.connect(0, station.persistent("silent")).isSessionPresent())
                .isFalse();
    }

    @Test
    void anOperatorEndsASessionAndSoDoesDeletingItsBus() {
        Http http = suite.bus(1).http();
        RawClient first = station.connect(0, station.persistent("dévice\n1")).subscribe("a", 1);
        RawClient second = station.connect(0, station.persistent("other"));

        assertThat(http.delete("/v1/queues?bus=" + station.path + "&queue="
                                + Http.escape(station.queues().at("/0/queue").asString()))
                        .expect(400)
                        .body())
                .contains("/v1/mqtt/sessions");
        http.delete("/v1/mqtt/sessions?bus=" + station.path + "&clientId=" + Http.escape("dévice\n1"))
                .expect(204);
        assertThat(first.awaitEnd()).isEqualTo(0x98);
        assertThat(station.sessions().findValuesAsString("clientId")).containsExactly("other");
        http.delete("/v1/buses/" + Http.escape(station.path)).expect(204);
        assertThat(second.awaitEnd()).isEqualTo(0x98);
    }

    @Test
    void aForeignPageCannotOpenTheWebSocket() {
        assertThatThrownBy(() -> suite.bus(0)
                        .http()
                        .header("Origin", "https://elsewhere.example")
                        .socket("/mqtt"))
                .hasMessageContaining("403");
        assertThat(suite.bus(0).http().get("/mqtt").code()).isEqualTo("upgrade-required");
    }
}
