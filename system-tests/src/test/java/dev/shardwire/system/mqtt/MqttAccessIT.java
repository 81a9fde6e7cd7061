package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.reasonOf;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.testkit.Tokens;
import io.netty.handler.codec.mqtt.MqttMessageBuilders.ConnectBuilder;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@SharedSuite(Setup.TOKEN_MODE)
@Tag("slow")
class MqttAccessIT {
    private static final String BOTH = "bus:subscribe bus:publish";

    private final Suite suite;
    private final Http admin;

    @AutoClose
    private final Station station;

    MqttAccessIT(Suite suite) {
        this.suite = suite;
        admin = suite.bus(0).http().token(suite.tokens().admin());
        station = new Station(suite, admin);
    }

    @Test
    void aConnectNeedsATokenForItsBusAndItsWill() {
        String elsewhere = suite.tokens().mint("ann", BOTH, Map.of("buses", List.of("/elsewhere")));

        assertThat(codeFor(station.clean("a"))).isEqualTo(0x86);
        assertThat(codeFor(with(station.version3("a"), Tokens.withRandomSecret().admin())))
                .isEqualTo(4);
        assertThat(codeFor(as(station.clean("a"), "ann", "peer"))).isEqualTo(0x87);
        assertThat(codeFor(with(station.version3("a"), elsewhere))).isEqualTo(5);
        assertThat(codeFor(with(station.clean("a").username("ann"), elsewhere))).isEqualTo(0x87);
        assertThat(codeFor(as(Station.withWill(station.clean("a"), "x", 0), "ann", "bus:subscribe")))
                .isEqualTo(0x87);
        assertThat(station.sessions()).isEmpty();
    }

    @Test
    void eachScopeGrantsOnlyItsOwnHalf() {
        RawClient reader = station.connect(0, as(station.persistent("r"), "ann", "bus:subscribe"))
                .subscribe("t", 1);
        RawClient writer = station.connect(0, as(station.clean("w"), "bob", "bus:publish"));

        assertThat(reasonOf(reader.offer("t", "forged", 1, false, 1).expect(PUBACK)))
                .isEqualTo(0x87);
        assertThat(writer.subscribe("t", MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_MOST_ONCE)))
                .isEqualTo(0x87);
        writer.publish("t", 1, 1);

        assertThat(reader.take(1)).containsExactly("1");
        assertThat(admin.get("/v1/messages?bus=" + station.path).json().findValuesAsString("subject"))
                .containsExactly("bob");
        assertThat(reader.offer("t", "forged", 0, false, 0).awaitEnd()).isEqualTo(0x87);
        assertThat(codeFor(as(station.persistent("r"), "ann", "bus:publish"))).isEqualTo(0x87);
        assertThat(station.connect(0, as(station.persistent("r"), "ann", BOTH)).isSessionPresent())
                .isTrue();
    }

    @Test
    void anotherSubjectWithTheSameClientIdGetsASessionOfItsOwn() {
        RawClient ann =
                station.connect(0, as(station.persistent("phone"), "ann", BOTH)).subscribe("t", 1);

        RawClient bob = station.connect(0, as(station.persistent("phone"), "bob", BOTH));
        bob.publish("t", 1, 1);

        assertThat(bob.isSessionPresent()).isFalse();
        assertThat(ann.take(1)).containsExactly("1");
        try (TestSocket thief = admin.socket("/v1/ws")) {
            String name = station.queues().at("/0/queue").asString();
            thief.ok(Map.of("type", "subscribe", "sub", "s", "bus", station.path, "pattern", "t", "queue", name));
            assertThat(station.queues().findValuesAsString("queue")).containsExactly(name, name);
        }
    }

    @Test
    void aConnectionEndsWithItsToken() {
        RawClient client =
                station.connect(0, with(station.clean("a"), suite.tokens().mint("ann", BOTH, Duration.ofSeconds(3))));

        assertThat(client.awaitEnd()).isEqualTo(0xA0);
    }

    @Test
    void theWebSocketOpensWithoutATokenAndItsConnectNeedsOne() {
        try (TestSocket socket = suite.bus(0).http().socket("/mqtt")) {
            socket.sendBinary(station.open(0).encode(station.version3("a").build()));

            assertThat(socket.awaitBinary()).containsExactly(0x20, 2, 0, 4);
            assertThat(socket.awaitClose().code()).isEqualTo(1000);
        }
    }

    private int codeFor(ConnectBuilder connect) {
        return station.open(0).login(connect).returnCode();
    }

    private ConnectBuilder as(ConnectBuilder connect, String subject, String scopes) {
        return with(connect, suite.tokens().mint(subject, scopes));
    }

    private static ConnectBuilder with(ConnectBuilder connect, String token) {
        return connect.password(token.getBytes(UTF_8));
    }
}
