package dev.shardwire.bus.mqtt.packet;

import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.PAYLOAD_FORMAT_INDICATOR;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_PROBLEM_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_RESPONSE_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.SERVER_REFERENCE;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;
import static io.netty.handler.codec.mqtt.MqttProperties.WILL_DELAY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import io.netty.buffer.ByteBuf;
import java.util.Set;

/**
 * Walks one connection's packets for the faults that Netty's decoder lets pass: fields that do not add up to the packet,
 * reserved bits, and properties that are repeated, out of place or out of range.
 */
final class PacketCheck {
    private static final Set<Integer> OF_CONNECT = Set.of(
            SESSION_EXPIRY_INTERVAL,
            RECEIVE_MAXIMUM,
            MAXIMUM_PACKET_SIZE,
            TOPIC_ALIAS_MAXIMUM,
            REQUEST_RESPONSE_INFORMATION,
            REQUEST_PROBLEM_INFORMATION,
            AUTHENTICATION_METHOD,
            AUTHENTICATION_DATA);
    private static final Set<Integer> OF_WILL = Set.of(
            WILL_DELAY_INTERVAL,
            PAYLOAD_FORMAT_INDICATOR,
            PUBLICATION_EXPIRY_INTERVAL,
            CONTENT_TYPE,
            RESPONSE_TOPIC,
            CORRELATION_DATA);
    private static final Set<Integer> OF_PUBLISH = Set.of(
            TOPIC_ALIAS,
            PAYLOAD_FORMAT_INDICATOR,
            PUBLICATION_EXPIRY_INTERVAL,
            CONTENT_TYPE,
            RESPONSE_TOPIC,
            CORRELATION_DATA);
    private static final Set<Integer> OF_ACK = Set.of(REASON_STRING);
    private static final Set<Integer> OF_SUBSCRIBE = Set.of(SUBSCRIPTION_IDENTIFIER);
    private static final Set<Integer> OF_DISCONNECT = Set.of(SESSION_EXPIRY_INTERVAL, REASON_STRING, SERVER_REFERENCE);

    private static final Set<Integer> PUBLISH_REASONS = Set.of(0, 0x10, 0x80, 0x83, 0x87, 0x90, 0x91, 0x97, 0x99);
    private static final Set<Integer> RELEASE_REASONS = Set.of(0, 0x92);

    private volatile int level;
    private boolean isVersion5;

    /** Known as soon as the CONNECT has said so, even if the rest of it is refused; 0 before. */
    int level() {
        return level;
    }

    /** @throws MqttRefusal at the first fault */
    void check(ByteBuf packet) {
        int first = packet.readUnsignedByte();
        try {
            variableInteger(packet);
            switch (first >> 4) {
                case 1 -> connect(packet);
                case 3 -> publish(packet, first);
                case 4, 5 -> ack(packet, PUBLISH_REASONS);
                case 6, 7 -> ack(packet, RELEASE_REASONS);
                case 8 -> filters(packet, true);
                case 10 -> filters(packet, false);
                case 12 -> {}
                case 14 -> reason(packet, OF_DISCONNECT);
                case 0 -> throw MqttRefusal.malformed("There is no packet of type 0.");
                default ->
                    throw MqttRefusal.protocolError(
                            "A client may not send a packet of type " + (first >> 4) + " here.");
            }
        } catch (IndexOutOfBoundsException cut) {
            throw MqttRefusal.malformed("A field runs past the end of its packet.");
        }
        require(!packet.isReadable(), "Bytes follow the packet's last field.");
    }

    private void connect(ByteBuf packet) {
        String name = packet.readString(packet.readUnsignedShort(), UTF_8);
        int asked = packet.readUnsignedByte();
        require(name.equals("MQTT") || name.equals("MQIsdp"), "This is not MQTT.");
        if (name.equals("MQTT") ? asked != 4 && asked != 5 : asked != 3) {
            throw new MqttRefusal(Reason.UNSUPPORTED_PROTOCOL_VERSION, "Use MQTT 3.1.1 or 5.");
        }
        level = asked;
        isVersion5 = level == 5;
        int flags = packet.readUnsignedByte();
        boolean hasWill = (flags & 0x04) != 0;
        boolean hasUserName = (flags & 0x80) != 0;
        boolean hasPassword = (flags & 0x40) != 0;
        require((flags & 1) == 0, "The reserved flag of CONNECT is set.");
        require(
                hasWill ? (flags & 0x18) != 0x18 : (flags & 0x38) == 0,
                "The will's QoS or retain flag is not allowed.");
        require(isVersion5 || hasUserName || !hasPassword, "A password needs a user name.");
        packet.skipBytes(2);
        properties(packet, OF_CONNECT);
        skipText(packet);
        if (hasWill) {
            properties(packet, OF_WILL);
        }
        for (int texts = (hasWill ? 2 : 0) + (hasUserName ? 1 : 0) + (hasPassword ? 1 : 0); texts > 0; texts--) {
            skipText(packet);
        }
    }

    private void publish(ByteBuf packet, int first) {
        int qos = (first >> 1) & 3;
        require(qos < 3, "There is no QoS 3.");
        require(qos > 0 || (first & 0x08) == 0, "A PUBLISH of QoS 0 is never a duplicate.");
        skipText(packet);
        packet.skipBytes(qos > 0 ? 2 : 0);
        properties(packet, OF_PUBLISH);
        packet.skipBytes(packet.readableBytes());
    }

    private void ack(ByteBuf packet, Set<Integer> reasons) {
        packet.skipBytes(2);
        require(reasons.contains(reason(packet, OF_ACK)), "The acknowledgement has no such reason code.");
    }

    /** Both the code and the properties may be left out. */
    private int reason(ByteBuf packet, Set<Integer> allowed) {
        int code = isVersion5 && packet.isReadable() ? packet.readUnsignedByte() : 0;
        if (packet.isReadable()) {
            properties(packet, allowed);
        }
        return code;
    }

    private void filters(ByteBuf packet, boolean haveOptions) {
        packet.skipBytes(2);
        properties(packet, haveOptions ? OF_SUBSCRIBE : Set.of());
        if (!packet.isReadable()) {
            throw MqttRefusal.protocolError("The packet names no filter.");
        }
        boolean isTooLong = packet.readableBytes() > 2 * TopicFilter.MAX_BYTES_A_SESSION;
        for (int count = 1; packet.isReadable(); count++) {
            if (isTooLong || count > TopicFilter.MAX_A_SESSION) {
                throw new MqttRefusal(Reason.QUOTA_EXCEEDED, "The packet has more filters than a session may.");
            }
            skipText(packet);
            int options = haveOptions ? packet.readUnsignedByte() : 0;
            require((options & (isVersion5 ? 0xC0 : 0xFC)) == 0, "A subscription's reserved bits are set.");
            if ((options & 0x03) == 0x03 || (options & 0x30) == 0x30) {
                throw MqttRefusal.protocolError("A subscription's QoS and Retain Handling go up to 2.");
            }
        }
    }

    private void properties(ByteBuf packet, Set<Integer> allowed) {
        int length = isVersion5 ? variableInteger(packet) : 0;
        if (length == 0) {
            return;
        }
        ByteBuf all = packet.readSlice(length);
        long seen = 0;
        while (all.isReadable()) {
            int id = all.readUnsignedByte();
            if (id == USER_PROPERTY) {
                skipText(all);
                skipText(all);
                continue;
            }
            if (!allowed.contains(id) && id != SUBSCRIPTION_IDENTIFIER) {
                throw MqttRefusal.malformed("Property " + id + " does not belong in this packet.");
            }
            if (!allowed.contains(id) || (seen & (1L << id)) != 0 || !isInRange(id, all)) {
                throw MqttRefusal.protocolError("Property " + id + " is repeated, out of place or out of range.");
            }
            seen |= 1L << id;
        }
    }

    private boolean isInRange(int id, ByteBuf value) {
        switch (id) {
            case PAYLOAD_FORMAT_INDICATOR, REQUEST_PROBLEM_INFORMATION, REQUEST_RESPONSE_INFORMATION -> {
                return value.readUnsignedByte() <= 1;
            }
            case RECEIVE_MAXIMUM -> {
                return value.readShort() != 0;
            }
            case MAXIMUM_PACKET_SIZE -> {
                return value.readInt() != 0;
            }
            case SUBSCRIPTION_IDENTIFIER -> {
                return variableInteger(value) != 0;
            }
            case TOPIC_ALIAS, TOPIC_ALIAS_MAXIMUM -> value.skipBytes(2);
            case SESSION_EXPIRY_INTERVAL, PUBLICATION_EXPIRY_INTERVAL, WILL_DELAY_INTERVAL -> value.skipBytes(4);
            default -> skipText(value);
        }
        return true;
    }

    private int variableInteger(ByteBuf in) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            int digit = in.readUnsignedByte();
            require(shift < 28 && (digit > 0 || shift == 0 || !isVersion5), "A length has more bytes than it needs.");
            value |= (digit & 0x7F) << shift;
            if (digit < 0x80) {
                return value;
            }
        }
    }

    private static void skipText(ByteBuf in) {
        in.skipBytes(in.readUnsignedShort());
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw MqttRefusal.malformed(otherwise);
        }
    }
}
