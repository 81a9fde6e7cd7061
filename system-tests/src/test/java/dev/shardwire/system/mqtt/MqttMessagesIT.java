package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.idOf;
import static dev.shardwire.system.mqtt.RawClient.properties;
import static dev.shardwire.system.mqtt.RawClient.property;
import static dev.shardwire.system.mqtt.RawClient.reasonOf;
import static dev.shardwire.system.mqtt.RawClient.text;
import static dev.shardwire.system.mqtt.RawClient.user;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBCOMP;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREC;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREL;
import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.PAYLOAD_FORMAT_INDICATOR;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Suite;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption.RetainedHandlingPolicy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From one MQTT client to another, on two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class MqttMessagesIT {
    @AutoClose
    private final Station station;

    MqttMessagesIT(Suite suite) {
        station = new Station(suite);
    }

    @Test
    void everyLegalTopicAndPayloadComesBackUnchanged() {
        List<String> topics = List.of(
                "a/b",
                "/",
                "/a//b/",
                "a.b/*/>",
                " x ",
                "bus/dropped",
                "p2p/request",
                "e\u0301/\u00e9",
                "%2E/%2F/%",
                "\u0001\n\uFEFF",
                "$SYS/x",
                ".".repeat(1024));
        List<byte[]> payloads = Stream.of(
                        "",
                        "text",
                        " {\"a\": 1.10}\n",
                        "{\"$bytes\":\"AQI=\"}",
                        "\uFEFF1",
                        "[".repeat(200) + "]".repeat(200))
                .map(text -> text.getBytes(UTF_8))
                .collect(Collectors.toList());
        payloads.add(new byte[] {'"', (byte) 0xFF, 0, '"'});
        RawClient subscriber = station.connect(1);
        RawClient publisher = station.connect(0);

        for (int i = 0; i < 2 * topics.size(); i++) {
            String topic = topics.get(i / 2);
            byte[] payload = payloads.get(i % payloads.size());
            subscriber.subscribe(topic, 1);
            publisher.publish(topic, payload, i % 2);
            MqttPublishMessage message = subscriber.take();
            assertThat(message.variableHeader().topicName()).isEqualTo(topic);
            assertThat(ByteBufUtil.getBytes(message.payload())).isEqualTo(payload);
        }
        assertThat(reasonOf(publisher.offer(".".repeat(1025), "", 1, false, 1).expect(PUBACK)))
                .isEqualTo(0x90);
        assertThat(reasonOf(publisher
                        .offer("$shardwire/bus/dropped", "", 2, false, 1)
                        .expect(PUBREC)))
                .isEqualTo(0x90);
    }

    @Test
    void aHashMatchesItsParentAndWildcardsSkipDollarTopics() {
        RawClient below = station.connect(0).subscribe("a/#", 1);
        RawClient all =
                station.connect(0, station.persistent("all")).subscribe("#", 1).subscribe("+/x", 1);

        station.connect(1)
                .publish("$hidden/x", 1, 1)
                .publish("a", 2, 1)
                .publish("ab", 3, 1)
                .publish("a/x", 4, 1);

        assertThat(below.take(2)).containsExactly("2", "4");
        assertThat(all.take(3)).containsExactly("2", "3", "4");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageComesWithTheLowerOfTheTwoQos(boolean isPersistent) {
        RawClient publisher = station.connect(0);
        RawClient subscriber = station.connect(1, isPersistent ? station.persistent("s") : station.version3("s"));

        for (int wanted : List.of(0, 2, 1, 0)) {
            subscriber.subscribe("q", wanted);
            for (int sent = 0; sent <= 2; sent++) {
                publisher.publish("q", sent, sent);
                MqttPublishMessage message = subscriber.take();
                assertThat(text(message)).isEqualTo("" + sent);
                assertThat(message.fixedHeader().qosLevel().value()).isEqualTo(Math.min(wanted, sent));
            }
        }
        assertThat(subscriber.unsubscribe("q")).isEqualTo(isPersistent ? List.of((short) 0) : List.of());
        publisher.publish("q", "unheard", 1);
        station.assertNothingFor(subscriber);
        assertThat(publisher.unsubscribe("q")).containsExactly((short) 0x11);
    }

    @Test
    void propertiesKeepTheirOrderAndRepeats() {
        RawClient subscriber = station.connect(1).subscribe("p", 1);
        var sent = new MqttProperties.MqttProperty<?>[] {
            user("b", "1"),
            user("a", "2"),
            user("b", "3"),
            user("mqtt:content-type", ""),
            property(CONTENT_TYPE, "text/plain"),
            property(PAYLOAD_FORMAT_INDICATOR, 1),
            property(RESPONSE_TOPIC, "a.b//c"),
            property(CORRELATION_DATA, new byte[] {0, -1})
        };

        for (int qos = 0; qos <= 1; qos++) {
            station.connect(0).publish("p", "x", qos, sent);
            MqttProperties got = subscriber.take().variableHeader().properties();
            assertThat(got.listAll()).hasSameSizeAs(properties(sent).listAll());
            for (MqttProperties.MqttProperty<?> one : properties(sent).listAll()) {
                assertThat(got.getProperty(one.propertyId()).value()).isEqualTo(one.value());
            }
        }
    }

    @Test
    void retainedValuesFollowTheSubAckAndAnEmptyOneClears() {
        RawClient publisher = station.connect(0)
                .retain("r/a", "old", 1)
                .retain("r/a", "a", 2)
                .retain("r/b", "b", 0)
                .retain("r/c", "c", 1)
                .retain("r/c", "", 1);

        RawClient subscriber = station.connect(1).subscribe("r/#", 1);
        List<MqttPublishMessage> values = List.of(subscriber.take(), subscriber.take());
        assertThat(values).map(RawClient::text).containsExactly("a", "b");
        assertThat(values).allMatch(value -> value.fixedHeader().isRetain());
        publisher.retain("r/a", "", 1);
        MqttPublishMessage live = subscriber.take();
        assertThat(text(live)).isEmpty();
        assertThat(live.fixedHeader().isRetain()).isFalse();

        assertThat(subscriber.subscribe("r/#", 1).take(1)).containsExactly("b");
        subscriber.subscribe(
                "r/#",
                new MqttSubscriptionOption(
                        MqttQoS.AT_LEAST_ONCE,
                        false,
                        true,
                        RetainedHandlingPolicy.SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS));
        publisher.retain("r/d", "d", 1);
        assertThat(subscriber.take())
                .satisfies(kept -> assertThat(text(kept)).isEqualTo("d"))
                .matches(kept -> kept.fixedHeader().isRetain());
        subscriber.subscribe(
                "r/+",
                new MqttSubscriptionOption(
                        MqttQoS.AT_LEAST_ONCE, false, false, RetainedHandlingPolicy.DONT_SEND_AT_SUBSCRIBE));
        station.assertNothingFor(subscriber);
    }

    @Test
    void aLiveMessageWaitsBehindRetainedValuesThatTheClientIsSlowToTake() {
        RawClient publisher = station.connect(0).retain("v/1", 1, 1).retain("v/2", 2, 1);
        RawClient slow = station.connect(0, station.clean("slow").properties(properties(property(RECEIVE_MAXIMUM, 1))))
                .subscribe("v/+", 1);

        MqttPublishMessage first = slow.receive();
        publisher.publish("v/2", "newer", 0).ping();
        slow.ping().ack(PUBACK, idOf(first));

        assertThat(slow.take(2)).containsExactly("2", "newer");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aValueNeverGoesBackwardsWhileItIsBeingPublished(boolean isPersistent) {
        RawClient publisher = station.connect(0).retain("n", 0, 1);
        RawClient subscriber = station.connect(1, isPersistent ? station.persistent("s") : station.clean("s"));
        var publishing = CompletableFuture.runAsync(
                () -> Station.numbers(1, 200).forEach(n -> publisher.retain("n", n, 1)),
                task -> new Thread(task).start());

        int first = Integer.parseInt(text(subscriber.subscribe("n", 1).take()));

        assertThat(subscriber.take(200 - first)).isEqualTo(Station.numbers(first + 1, 200));
        publishing.join();
    }

    @Test
    void noLocalAndIdentifiersHoldForEachSubscription() {
        RawClient client = station.connect(0, station.persistent("me"));
        client.subscribe(
                "o/+",
                new MqttSubscriptionOption(
                        MqttQoS.AT_LEAST_ONCE, true, false, RetainedHandlingPolicy.SEND_AT_SUBSCRIBE),
                property(SUBSCRIPTION_IDENTIFIER, 7));
        client.subscribe(
                "o/#",
                new MqttSubscriptionOption(MqttQoS.EXACTLY_ONCE, true, false, RetainedHandlingPolicy.SEND_AT_SUBSCRIBE),
                property(SUBSCRIPTION_IDENTIFIER, 268_435_455));

        client.publish("o/x", "own", 0).publish("o/x", "own", 1);
        station.connect(1).publish("o/x", "other", 2);

        MqttPublishMessage message = client.take();
        assertThat(text(message)).isEqualTo("other");
        assertThat(message.fixedHeader().qosLevel()).isEqualTo(MqttQoS.EXACTLY_ONCE);
        assertThat(message.variableHeader().properties().getProperties(SUBSCRIPTION_IDENTIFIER))
                .map(id -> (Object) id.value())
                .containsExactly(7, 268_435_455);
    }

    @Test
    void aliasesWorkBothWays() {
        RawClient subscriber = station.connect(
                        0, station.clean("s").properties(properties(property(TOPIC_ALIAS_MAXIMUM, 1))))
                .subscribe("#", 0);

        station.connect(0)
                .publish("long/topic", 1, 0, property(TOPIC_ALIAS, 3))
                .publish("", 2, 0, property(TOPIC_ALIAS, 3))
                .publish("other", 3, 0);

        assertThat(Stream.generate(subscriber::take)
                        .limit(3)
                        .map(MqttPublishMessage::variableHeader)
                        .map(header -> header.topicName()
                                + header.properties().getProperties(TOPIC_ALIAS).stream()
                                        .map(alias -> " as " + alias.value())
                                        .collect(Collectors.joining())))
                .containsExactly("long/topic as 1", " as 1", "other");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theClientsOwnLimitsAreKept(boolean isPersistent) {
        var limits =
                new MqttProperties.MqttProperty<?>[] {property(RECEIVE_MAXIMUM, 2), property(MAXIMUM_PACKET_SIZE, 64)};
        RawClient subscriber = station.connect(
                        0,
                        isPersistent
                                ? station.persistent("s", limits)
                                : station.clean("s").properties(properties(limits)))
                .subscribe("w", 1);

        station.connect(0)
                .publish("w", "x".repeat(64), 1)
                .publish("w", 1, 1)
                .publish("w", 2, 1)
                .publish("w", 3, 1);

        List<MqttPublishMessage> window = List.of(subscriber.receive(), subscriber.receive());
        assertThat(window).map(RawClient::text).containsExactly("1", "2");
        subscriber.ping().ack(PUBACK, idOf(window.get(1)));
        assertThat(text(subscriber.receive())).isEqualTo("3");
    }

    @Test
    void aRepeatedQos2PublishIsDeliveredOnceAndTooManyUnreleasedEndTheConnection() {
        RawClient subscriber = station.connect(1).subscribe("once", 1);
        RawClient publisher = station.connect(0)
                .offer("once", 1, 2, false, 9)
                .offer("once", 1, 2, false, 9)
                .ack(PUBREL, 9)
                .offer("once", 2, 2, false, 9);

        assertThat(Stream.of(PUBREC, PUBREC, PUBCOMP, PUBREC).map(type -> reasonOf(publisher.expect(type))))
                .containsOnly(0);
        assertThat(reasonOf(publisher.ack(PUBREL, 10).expect(PUBCOMP))).isEqualTo(0x92);
        assertThat(subscriber.take(2)).containsExactly("1", "2");

        int most = (Integer) publisher.told(RECEIVE_MAXIMUM);
        IntStream.range(1, most).forEach(n -> publisher.offer("unread", n, 2, false, 10 + n));
        IntStream.range(1, most)
                .forEach(n -> assertThat(idOf(publisher.expect(PUBREC))).isEqualTo(10 + n));
        assertThat(publisher.offer("unread", "", 2, false, 1).awaitEnd()).isEqualTo(0x93);
    }
}
