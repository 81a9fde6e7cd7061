package dev.shardwire.bus.mqtt.packet;

import static io.netty.handler.codec.mqtt.MqttProperties.ASSIGNED_CLIENT_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.mqtt.MqttProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the router's packets for one client. Netty's encoder would copy each payload for each subscriber, and cannot
 * tell beforehand whether a packet is too large for the client.
 */
public final class Packets {
    /** How many aliases a client may set, and how many the router sets at most. */
    static final int TOPIC_ALIASES = 32;

    /** How many publishes of QoS 1 and 2 a client may have under way. */
    public static final int RECEIVE_LIMIT = 4096;

    public static final int PUBACK = 0x40;
    public static final int PUBREC = 0x50;
    public static final int PUBREL = 0x62;
    public static final int PUBCOMP = 0x70;

    /** More than a PUBLISH takes beside its message, unless it has very many Subscription Identifiers. */
    private static final int HEAD_BYTES = 64;

    private static final byte[] NOTHING = {};

    /** What the router has decided otherwise than the client asked is not null. */
    public record Terms(
            boolean isSessionPresent,
            int maxPacketBytes,
            @Nullable String assignedId,

            @Nullable Long expirySeconds) {}

    /**
     * How one client gets a message.
     *
     * @param ids the Subscription Identifiers
     */
    public record Delivery(int qos, boolean retain, List<Integer> ids) {
        /** One that does for both. */
        public Delivery with(Delivery other) {
            return new Delivery(
                    Math.max(qos, other.qos),
                    retain || other.retain,
                    Stream.concat(ids.stream(), other.ids.stream()).toList());
        }
    }

    private final Dialect dialect;
    private final Map<String, Integer> aliases = new HashMap<>(0);

    public Packets(Dialect dialect) {
        this.dialect = dialect;
    }

    public static byte[] pingResponse() {
        return new byte[] {(byte) 0xD0, 0};
    }

    /** A message's own properties, which all its subscribers share. */
    public static byte[] encode(MqttProperties properties) {
        var out = new PacketWriter();
        for (MqttProperties.MqttProperty<?> property : properties.listAll()) {
            Object value = property.value();
            if (property instanceof MqttProperties.UserProperties all) {
                all.value()
                        .forEach(pair ->
                                out.oneByte(USER_PROPERTY).text(pair.key).text(pair.value));
            } else if (value instanceof Integer flag) {
                out.oneByte(property.propertyId()).oneByte(flag);
            } else {
                out.oneByte(property.propertyId())
                        .binary(
                                value instanceof byte[] bytes
                                        ? bytes
                                        : value.toString().getBytes(UTF_8));
            }
        }
        return out.bytes();
    }

    public byte[] connAck(Terms terms) {
        var out = new PacketWriter()
                .oneByte(terms.isSessionPresent && dialect.knowsSessionPresent() ? 1 : 0)
                .oneByte(0);
        if (!dialect.isVersion5()) {
            return out.packet(0x20);
        }
        var properties = new PacketWriter()
                .oneByte(RECEIVE_MAXIMUM)
                .twoBytes(RECEIVE_LIMIT)
                .oneByte(TOPIC_ALIAS_MAXIMUM)
                .twoBytes(TOPIC_ALIASES)
                .oneByte(MAXIMUM_PACKET_SIZE)
                .fourBytes(terms.maxPacketBytes);
        if (terms.assignedId != null) {
            properties.oneByte(ASSIGNED_CLIENT_IDENTIFIER).text(terms.assignedId);
        }

        if (terms.expirySeconds != null) {
            properties.oneByte(SESSION_EXPIRY_INTERVAL).fourBytes(terms.expirySeconds);
        }
        byte[] packet = out.counted(properties).packet(0x20);
        if (packet.length > dialect.maxPacketBytes()) {
            throw new MqttRefusal(Reason.PACKET_TOO_LARGE, "The Maximum Packet Size leaves no room for a CONNACK.");
        }
        return packet;
    }

    /** Empty where MQTT 3 can only close the connection, here and in the next. */
    public byte[] connAck(MqttRefusal why) {
        if (dialect.isVersion5()) {
            return explained(
                    0x20,
                    new PacketWriter()
                            .oneByte(0)
                            .oneByte(why.reason().inConnAck().code()),
                    why.detail(),
                    NOTHING);
        }
        int code = why.reason().returnCode();
        return code == 0 ? NOTHING : new byte[] {0x20, 2, 0, (byte) code};
    }

    public byte[] disconnect(MqttRefusal why) {
        return dialect.isVersion5()
                ? explained(0xE0, new PacketWriter().oneByte(why.reason().code()), why.detail(), NOTHING)
                : NOTHING;
    }

    public byte[] ack(int type, int packetId, Reason reason) {
        return reason == Reason.SUCCESS || !dialect.isVersion5()
                ? new byte[] {(byte) type, 2, (byte) (packetId >> 8), (byte) packetId}
                : new PacketWriter().twoBytes(packetId).oneByte(reason.code()).packet(type);
    }

    /** For MQTT 5 only. */
    public byte[] ack(int type, int packetId, MqttRefusal why) {
        var start = new PacketWriter().twoBytes(packetId).oneByte(why.reason().code());
        return explained(type, start, dialect.wantsReasons() ? why.detail() : "", NOTHING);
    }

    /** @param codes for each filter the QoS that it was granted, or why it was refused */
    public byte[] subAck(int packetId, List<Integer> codes, String detail) {
        var all = new PacketWriter();
        codes.forEach(code -> all.oneByte(dialect.isVersion5() ? code : Math.min(code, 0x80)));
        var start = new PacketWriter().twoBytes(packetId);
        return dialect.isVersion5()
                ? explained(0x90, start, dialect.wantsReasons() ? detail : "", all.bytes())
                : start.raw(all.bytes()).packet(0x90);
    }

    public byte[] unsubAck(int packetId, List<Reason> reasons) {
        var out = new PacketWriter().twoBytes(packetId);
        if (dialect.isVersion5()) {
            out.oneByte(0);
            reasons.forEach(reason -> out.oneByte(reason.code()));
        }
        return out.packet(0xB0);
    }

    /**
     * All of a PUBLISH but its {@link #tailOf tail} and payload; null if it would be too large for the client. Call
     * {@link #sent} if it is sent.
     *
     * @param nowMillis on Redis's clock
     */
    public byte @Nullable [] publishHead(
            Outgoing message, Delivery delivery, int packetId, boolean isRepeat, long nowMillis) {
        Integer alias = aliases.get(message.topic());
        var rest = new PacketWriter().binary(alias == null ? message.topicBytes() : NOTHING);
        if (delivery.qos > 0) {
            rest.twoBytes(packetId);
        }
        if (dialect.isVersion5()) {
            var own = new PacketWriter();
            if (alias != null || getsAlias(message)) {
                own.oneByte(TOPIC_ALIAS).twoBytes(alias != null ? alias : aliases.size() + 1);
            }
            if (message.expires()) {
                own.oneByte(PUBLICATION_EXPIRY_INTERVAL).fourBytes(message.secondsLeft(nowMillis));
            }
            delivery.ids.forEach(id -> own.oneByte(SUBSCRIPTION_IDENTIFIER).variableInteger(id));
            rest.variableInteger(own.size() + message.properties().length).raw(own.bytes());
        }
        int following = tailOf(message).length + message.payload().length;
        int first = 0x30 | (isRepeat ? 8 : 0) | (delivery.qos << 1) | (delivery.retain ? 1 : 0);
        byte[] head = new PacketWriter()
                .oneByte(first)
                .variableInteger(rest.size() + following)
                .raw(rest.bytes())
                .bytes();
        return head.length + following > dialect.maxPacketBytes() ? null : head;
    }

    /** What goes between its head and its payload. */
    public byte[] tailOf(Outgoing message) {
        return dialect.isVersion5() ? message.properties() : NOTHING;
    }

    public void sent(Outgoing message) {
        if (getsAlias(message)) {
            aliases.putIfAbsent(message.topic(), aliases.size() + 1);
        }
    }

    /** Not if that could be what makes it too large for the client. */
    private boolean getsAlias(Outgoing message) {
        long bytes = (long) message.topicBytes().length + message.properties().length + message.payload().length;
        return aliases.size() < Math.min(TOPIC_ALIASES, dialect.topicAliases())
                && bytes + HEAD_BYTES <= dialect.maxPacketBytes();
    }

    /** With a Reason String, unless that is empty or would make the packet too large for the client. */
    private byte[] explained(int type, PacketWriter start, String detail, byte[] end) {
        var properties = new PacketWriter();
        if (!detail.isEmpty()) {
            properties.oneByte(REASON_STRING).text(detail);
        }
        byte[] packet = new PacketWriter()
                .raw(start.bytes())
                .counted(properties)
                .raw(end)
                .packet(type);
        return packet.length > dialect.maxPacketBytes() && !detail.isEmpty() ? explained(type, start, "", end) : packet;
    }
}
