package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.idOf;
import static dev.shardwire.system.mqtt.RawClient.property;
import static dev.shardwire.system.mqtt.RawClient.reasonOf;
import static dev.shardwire.system.mqtt.RawClient.text;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBCOMP;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREC;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREL;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Suite;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Persistent sessions and shared subscriptions, on two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class MqttSessionsIT {
    @AutoClose
    private final Station station;

    MqttSessionsIT(Suite suite) {
        station = new Station(suite);
    }

    @Test
    void retainedMessagesKeepTheirOrderWhateverTheirQosAndComeAgainOnlyAfterTheBacklog() {
        station.connect(0, station.persistent("lamp")).subscribe("state", 1).disconnect();
        station.awaitAway("lamp");
        RawClient publisher = station.connect(1);
        for (int n = 1; n <= 600; n++) {
            publisher.retain("state", n, n % 2);
        }
        publisher.publish("flush", 0, 1);

        RawClient back = station.open(0);
        back.send(station.persistent("lamp").build());
        back.send(MqttMessageBuilders.subscribe()
                .messageId(1)
                .addSubscription(MqttQoS.AT_LEAST_ONCE, "state")
                .build());

        List<String> got = new ArrayList<>();
        while (got.size() < 601) {
            MqttMessage next = back.next();
            assertThat(next).isNotNull();
            if (next instanceof MqttPublishMessage message) {
                got.add(text(message) + (message.fixedHeader().isRetain() ? " retained" : ""));
                if (message.fixedHeader().qosLevel() == MqttQoS.AT_LEAST_ONCE) {
                    back.ack(PUBACK, RawClient.idOf(message));
                }
            }
        }
        assertThat(got.subList(0, 600)).isEqualTo(Station.numbers(1, 600));
        assertThat(got).last().isEqualTo("600 retained");
    }

    @Test
    void aSessionCollectsWhileItsClientIsAwayAndResumesOnAnyRouter() {
        RawClient before =
                station.connect(0, station.version3("s").cleanSession(false)).subscribe("a/#", 2);
        assertThat(before.isSessionPresent()).isFalse();
        before.disconnect();
        station.connect(0)
                .publish("a/1", "lost", 0)
                .publish("a/1", 1, 1)
                .publish("a", 2, 1)
                .publish("b", "other", 1);

        RawClient after = station.connect(1, station.version3("s").cleanSession(false));

        assertThat(after.isSessionPresent()).isTrue();
        assertThat(after.take(2)).containsExactly("1", "2");
        station.connect(0).publish("a/2", 3, 0);
        assertThat(after.take(1)).containsExactly("3");
        Station.until(() -> station.queues().at("/0/depth").asInt() == 0);
    }

    @Test
    void aCleanStartAndAnExpiryOfZeroEndIt() {
        station.connect(0, station.persistent("a")).subscribe("t", 1).disconnect();
        station.connect(0, station.persistent("b")).subscribe("t", 1).disconnect(property(SESSION_EXPIRY_INTERVAL, 0));
        station.connect(0).publish("t", "queued", 1);

        RawClient afresh = station.connect(1, station.persistent("a").cleanSession(true));

        assertThat(afresh.isSessionPresent()).isFalse();
        station.assertNothingFor(afresh.subscribe("t", 1));
        assertThat(station.connect(0, station.persistent("b")).isSessionPresent())
                .isFalse();
        Station.until(() -> station.queues().size() == 1);
    }

    @Test
    void whatWasNotAcknowledgedComesAgainInOrderUnderItsPacketId() {
        RawClient before = station.connect(0, station.persistent("s")).subscribe("t", 2);
        station.connect(0)
                .publish("t", "acked", 1)
                .publish("t", "released", 2)
                .publish("t", "one", 1)
                .publish("t", "two", 2);
        List<Integer> ids =
                Stream.generate(() -> idOf(before.receive())).limit(4).toList();
        before.ack(PUBACK, ids.get(0)).ack(PUBREC, ids.get(1)).expect(PUBREL);

        // The older connection is still open, and may still hold the jobs.
        RawClient after = station.connect(1, station.persistent("s"));

        assertThat(idOf(after.expect(PUBREL))).isEqualTo(ids.get(1));
        List<MqttPublishMessage> again = List.of(after.receive(), after.receive());
        assertThat(again).map(RawClient::text).containsExactly("one", "two");
        assertThat(again).map(RawClient::idOf).isEqualTo(ids.subList(2, 4));
        assertThat(again).allMatch(message -> message.fixedHeader().isDup());
        assertThat(before.awaitEnd()).isEqualTo(0x8E);

        after.ack(PUBCOMP, ids.get(1))
                .ack(PUBACK, ids.get(2))
                .ack(PUBREC, ids.get(3))
                .expect(PUBREL);
        after.ack(PUBCOMP, ids.get(3)).disconnect();
        station.assertNothingFor(station.connect(1, station.persistent("s")));
    }

    @Test
    void aQos2PublishThatIsRepeatedOnAnotherRouterIsDeliveredOnce() {
        RawClient subscriber = station.connect(0).subscribe("t", 1);
        station.connect(0, station.persistent("p"))
                .offer("t", "first", 2, false, 300)
                .expect(PUBREC);

        RawClient after = station.connect(1, station.persistent("p"));
        after.offer("t", "first", 2, false, 300).expect(PUBREC);
        assertThat(reasonOf(after.ack(PUBREL, 300).expect(PUBCOMP))).isZero();
        station.connect(0, station.persistent("p"))
                .offer("t", "second", 2, false, 300)
                .expect(PUBREC);

        assertThat(subscriber.take(2)).containsExactly("first", "second");
    }

    @Test
    void retainedValuesThatWereCutOffComeOnTheNextConnection() {
        station.connect(0).retain("v/1", 1, 1).retain("v/2", 2, 1);
        RawClient before = station.connect(0, station.persistent("s", property(RECEIVE_MAXIMUM, 1)))
                .subscribe("v/+", 1);
        int packetId = idOf(before.receive());
        before.close();

        RawClient after = station.connect(0, station.persistent("s"));

        assertThat(after.take())
                .matches(again -> idOf(again) == packetId
                        && again.fixedHeader().isDup()
                        && again.fixedHeader().isRetain());
        assertThat(after.take(1)).containsExactly("2");
        after.disconnect();
        station.assertNothingFor(station.connect(0, station.persistent("s")));
    }

    @Test
    @Tag("slow")
    void aMessageThatExpiresWhileItWaitsIsNotDelivered() {
        station.connect(0, station.persistent("s")).subscribe("e/+", 1).disconnect();
        station.connect(0)
                .retain("e/1", "brief", 1, property(PUBLICATION_EXPIRY_INTERVAL, 1))
                .retain("e/2", "lasting", 1, property(PUBLICATION_EXPIRY_INTERVAL, 600));

        Station.until(() -> text(station.connect(0).subscribe("e/+", 0).take()).equals("lasting"));

        MqttPublishMessage first = station.connect(1, station.persistent("s")).take();
        assertThat(text(first)).isEqualTo("lasting");
        assertThat((Integer) first.variableHeader()
                        .properties()
                        .getProperty(PUBLICATION_EXPIRY_INTERVAL)
                        .value())
                .isBetween(500, 600);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void eachShareGetsAMessageOnceAndItsMembersTakeTurns(int qos) {
        RawClient here = station.connect(0).subscribe("$share/crew/job/#", qos);
        RawClient there = station.connect(1, station.persistent("there")).subscribe("$share/crew/job/#", qos);
        RawClient audit = station.connect(1).subscribe("$share/audit/job/#", qos);
        RawClient publisher = station.connect(0).ping();
        Map<String, RawClient> doers = new ConcurrentHashMap<>();
        List<String> repeats = new CopyOnWriteArrayList<>();
        Stream.of(here, there)
                .forEach(member -> work(
                        member,
                        job -> Optional.ofNullable(doers.put(job, member)).ifPresent(earlier -> repeats.add(job))));

        for (String job : Station.numbers(1, 20)) {
            publisher.publish("job/x", job, qos);
            assertThat(text(audit.take())).isEqualTo(job);
        }

        Station.until(() -> doers.size() == 20);
        assertThat(doers.values()).contains(here, there);
        assertThat(repeats).isEmpty();
    }

    @Test
    void qos1GoesToAnotherMemberAndQos2WaitsForItsOwn() {
        RawClient first = station.connect(0, station.persistent("first")).subscribe("$share/crew/job", 2);
        station.connect(0).publish("job", "movable", 1);
        first.receive();
        station.connect(0).publish("job", "bound", 2);
        int packetId = idOf(first.receive());
        RawClient second = station.connect(1).subscribe("$share/crew/job", 2);

        first.close();

        assertThat(second.take(1)).containsExactly("movable");
        MqttPublishMessage again =
                station.connect(1, station.persistent("first")).take();
        assertThat(text(again)).isEqualTo("bound");
        assertThat(idOf(again)).isEqualTo(packetId);
        station.assertNothingFor(second);
    }

    @Test
    void aShareCollectsForAnAbsentSessionAndEndsWithItsLast() {
        station.connect(0).retain("job", "no share gets retained values", 1);
        station.connect(0, station.persistent("only"))
                .subscribe("$share/crew/job", 1)
                .disconnect();
        station.connect(0).publish("job", "kept", 1);

        RawClient back = station.connect(1, station.persistent("only"));
        assertThat(text(back.receive())).isEqualTo("kept");
        back.unsubscribe("$share/crew/job");

        RawClient newcomer = station.connect(0).subscribe("$share/crew/job", 1);
        station.connect(0).publish("job", "new", 1);
        assertThat(newcomer.take(1)).containsExactly("new");
        newcomer.disconnect();
        Station.until(() -> station.queues().isEmpty());
    }

    /** Until its connection ends. */
    private static void work(RawClient member, Consumer<String> onJob) {
        var thread = new Thread(() -> {
            for (MqttMessage next = member.next(); next != null; next = member.next()) {
                int qos = next.fixedHeader().qosLevel().value();
                if (next instanceof MqttPublishMessage job) {
                    onJob.accept(text(job));
                }
                if (qos > 0) {
                    member.ack(
                            next.fixedHeader().messageType() == PUBREL ? PUBCOMP : qos == 1 ? PUBACK : PUBREC,
                            idOf(next));
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
