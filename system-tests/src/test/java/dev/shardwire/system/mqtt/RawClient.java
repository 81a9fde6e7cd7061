package dev.shardwire.system.mqtt;

import static io.netty.handler.codec.mqtt.MqttMessageType.CONNACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.DISCONNECT;
import static io.netty.handler.codec.mqtt.MqttMessageType.PINGRESP;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBCOMP;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBLISH;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREC;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREL;
import static io.netty.handler.codec.mqtt.MqttMessageType.SUBACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.UNSUBACK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttUnsubAckMessage;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** An MQTT client that sends exactly what a test tells it to, and acknowledges nothing by itself. */
public final class RawClient implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 20_000;

    private final Socket socket = new Socket();
    private final EmbeddedChannel codec = new EmbeddedChannel(new MqttDecoder(8 << 20), MqttEncoder.INSTANCE);
    private int lastPacketId;
    private MqttConnAckMessage connAck;

    public RawClient(int port) {
        io(() -> {
            // So that one which stops reading holds the router up soon.
            socket.setReceiveBufferSize(64 * 1024);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.setTcpNoDelay(true);
            return null;
        });
    }

    /** A client on the bus {@code /mqtt} must get its own message. */
    public static void assertRoundTrip(int port, String token) {
        try (var client = new RawClient(port)) {
            client.login(MqttMessageBuilders.connect()
                    .protocolVersion(MqttVersion.MQTT_5)
                    .clientId("")
                    .password(token.getBytes(UTF_8)));
            assertThat(client.returnCode()).isZero();
            assertThat(client.subscribe("echo", 1).publish("echo", "heard", 0).take(1))
                    .containsExactly("heard");
        }
    }

    static MqttProperties properties(MqttProperties.MqttProperty<?>... all) {
        var properties = new MqttProperties();
        Stream.of(all).forEach(properties::add);
        return properties;
    }

    static MqttProperties.MqttProperty<?> property(int id, Object value) {
        if (value instanceof Integer number) {
            return new MqttProperties.IntegerProperty(id, number);
        }
        return value instanceof byte[] bytes
                ? new MqttProperties.BinaryProperty(id, bytes)
                : new MqttProperties.StringProperty(id, value.toString());
    }

    static MqttProperties.MqttProperty<?> user(String name, String value) {
        return new MqttProperties.UserProperty(name, value);
    }

    static int idOf(MqttMessage message) {
        return message instanceof MqttPublishMessage publish
                ? publish.variableHeader().packetId()
                : ((MqttMessageIdVariableHeader) message.variableHeader()).messageId();
    }

    static int reasonOf(MqttMessage ack) {
        return ((MqttPubReplyMessageVariableHeader) ack.variableHeader()).reasonCode() & 0xFF;
    }

    public static String text(MqttPublishMessage message) {
        return message.payload().toString(UTF_8);
    }

    /** Sends the CONNECT, and takes the CONNACK whatever it says. */
    public RawClient login(MqttMessageBuilders.ConnectBuilder connect) {
        connAck = (MqttConnAckMessage) send(connect.build()).expect(CONNACK);
        return this;
    }

    int returnCode() {
        return connAck.variableHeader().connectReturnCode().byteValue() & 0xFF;
    }

    public boolean isSessionPresent() {
        return connAck.variableHeader().isSessionPresent();
    }

    /** A property of the CONNACK, or null. */
    Object told(int id) {
        MqttProperties.MqttProperty<?> property =
                connAck.variableHeader().properties().getProperty(id);
        return property == null ? null : property.value();
    }

    RawClient send(MqttMessage message) {
        return sendBytes(encode(message));
    }

    byte[] encode(MqttMessage message) {
        codec.writeOutbound(message);
        ByteBuf bytes = codec.readOutbound();
        try {
            return ByteBufUtil.getBytes(bytes);
        } finally {
            bytes.release();
        }
    }

    RawClient sendHex(String hex) {
        return sendBytes(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    RawClient sendBytes(byte[] bytes) {
        return io(() -> {
            socket.getOutputStream().write(bytes);
            return this;
        });
    }

    /** Closes its own half of the connection. */
    RawClient finishSending() {
        return io(() -> {
            socket.shutdownOutput();
            return this;
        });
    }

    RawClient ack(MqttMessageType type, int packetId) {
        var header = new MqttFixedHeader(type, false, MqttQoS.valueOf(type == PUBREL ? 1 : 0), false, 0);
        return send(new MqttMessage(header, MqttMessageIdVariableHeader.from(packetId)));
    }

    /** Sends a PUBLISH, and waits for nothing. */
    public RawClient offer(
            String topic,
            Object payload,
            int qos,
            boolean retain,
            int packetId,
            MqttProperties.MqttProperty<?>... all) {
        byte[] bytes = payload instanceof byte[] raw ? raw : payload.toString().getBytes(UTF_8);
        return send(new MqttPublishMessage(
                new MqttFixedHeader(PUBLISH, false, MqttQoS.valueOf(qos), retain, 0),
                new MqttPublishVariableHeader(topic, packetId, properties(all)),
                Unpooled.wrappedBuffer(bytes)));
    }

    /** Returns once the router has carried it out. */
    public RawClient publish(String topic, Object payload, int qos, MqttProperties.MqttProperty<?>... all) {
        return offer(topic, payload, qos, false, nextPacketId(), all).finishPublish(qos);
    }

    public RawClient retain(String topic, Object payload, int qos, MqttProperties.MqttProperty<?>... all) {
        return offer(topic, payload, qos, true, nextPacketId(), all).finishPublish(qos);
    }

    /** Fails the test unless this QoS is granted. */
    public RawClient subscribe(String filter, int qos) {
        assertThat(subscribe(filter, MqttSubscriptionOption.onlyFromQos(MqttQoS.valueOf(qos))))
                .isEqualTo(qos);
        return this;
    }

    /** Returns the code of the SUBACK, which must be the next packet. */
    int subscribe(String filter, MqttSubscriptionOption option, MqttProperties.MqttProperty<?>... all) {
        send(MqttMessageBuilders.subscribe()
                .messageId(nextPacketId())
                .addSubscription(filter, option)
                .properties(properties(all))
                .build());
        return ((MqttSubAckMessage) expect(SUBACK)).payload().reasonCodes().get(0);
    }

    List<Short> unsubscribe(String filter) {
        send(MqttMessageBuilders.unsubscribe()
                .messageId(nextPacketId())
                .addTopicFilter(filter)
                .build());
        return ((MqttUnsubAckMessage) expect(UNSUBACK)).payload().unsubscribeReasonCodes();
    }

    /** The next packet, which must be a PUBLISH. It is not acknowledged. */
    public MqttPublishMessage receive() {
        return (MqttPublishMessage) expect(PUBLISH);
    }

    /** The next message, acknowledged. With QoS 2, no other may be on its way. */
    MqttPublishMessage take() {
        MqttPublishMessage message = receive();
        int qos = message.fixedHeader().qosLevel().value();
        if (qos == 1) {
            ack(PUBACK, idOf(message));
        } else if (qos == 2) {
            ack(PUBREC, idOf(message)).expect(PUBREL);
            ack(PUBCOMP, idOf(message));
        }
        return message;
    }

    List<String> take(int count) {
        return Stream.generate(() -> text(take())).limit(count).toList();
    }

    /** All that it has sent has been carried out, and no other packet came before the answer. */
    RawClient ping() {
        send(MqttMessage.PINGREQ).expect(PINGRESP);
        return this;
    }

    public MqttMessage expect(MqttMessageType type) {
        MqttMessage next = next();
        assertThat(next == null ? null : next.fixedHeader().messageType())
                .as("%s", next)
                .isEqualTo(type);
        return next;
    }

    /** Null once the router has closed the connection. */
    MqttMessage next() {
        byte[] buffer = new byte[16 * 1024];
        while (codec.inboundMessages().isEmpty()) {
            int read = io(() -> {
                try {
                    return socket.getInputStream().read(buffer);
                } catch (SocketException reset) {
                    return -1;
                }
            });
            if (read < 0) {
                return null;
            }
            codec.writeInbound(Unpooled.copiedBuffer(buffer, 0, read));
        }
        MqttMessage message = codec.readInbound();
        assertThat(message.decoderResult().cause()).isNull();
        return message;
    }

    /** The reason of the DISCONNECT, which must be the next and the last packet; -1 if the router just closes. */
    int awaitEnd() {
        MqttMessage last = next();
        if (last == null) {
            return -1;
        }
        assertThat(last.fixedHeader().messageType()).as("%s", last).isEqualTo(DISCONNECT);
        assertThat(next()).isNull();
        return ((MqttReasonCodeAndPropertiesVariableHeader) last.variableHeader()).reasonCode() & 0xFF;
    }

    /** Says goodbye, and waits until the router has closed. */
    public void disconnect(MqttProperties.MqttProperty<?>... all) {
        send(MqttMessageBuilders.disconnect().properties(properties(all)).build());
        assertThat(next()).isNull();
        close();
    }

    /** Without a DISCONNECT. */
    @Override
    public void close() {
        io(() -> {
            socket.close();
            return null;
        });
    }

    private RawClient finishPublish(int qos) {
        if (qos == 0) {
            return this;
        }
        assertThat(reasonOf(expect(qos == 1 ? PUBACK : PUBREC))).isZero();
        if (qos == 2) {
            assertThat(reasonOf(ack(PUBREL, lastPacketId).expect(PUBCOMP))).isZero();
        }
        return this;
    }

    private int nextPacketId() {
        lastPacketId = lastPacketId % 65_535 + 1;
        return lastPacketId;
    }

    private static <T> T io(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
