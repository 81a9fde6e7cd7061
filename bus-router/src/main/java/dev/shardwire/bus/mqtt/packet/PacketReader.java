package dev.shardwire.bus.mqtt.packet;

import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_PROBLEM_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.WILL_DELAY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.mapping.TopicNames;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectPayload;
import io.netty.handler.codec.mqtt.MqttConnectVariableHeader;
import io.netty.handler.codec.mqtt.MqttIdentifierRejectedException;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttTopicSubscription;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns what Netty has decoded of one connection into {@link Packet}s. */
final class PacketReader {
    private static final int MAX_CLIENT_ID_BYTES = 1024;

    /** Both are empty for one that is too long. */
    private record Topic(String inMqtt, String onBus) {
        Topic(String inMqtt) {
            this(isTooLong(inMqtt) ? "" : inMqtt, isTooLong(inMqtt) ? "" : TopicNames.toBus(inMqtt));
        }
    }

    private final Limits limits;
    private final Map<Integer, Topic> aliases = new HashMap<>(0);
    private Topic last = new Topic("");

    PacketReader(Limits limits) {
        this.limits = limits;
    }

    /** @throws MqttRefusal if the connection must end */
    Packet read(MqttMessage message) {
        if (message.decoderResult().isFailure()) {
            Throwable cause = message.decoderResult().cause();
            throw cause instanceof MqttIdentifierRejectedException
                    ? new MqttRefusal(Reason.CLIENT_IDENTIFIER_NOT_VALID, "The client id is not allowed.")
                    : MqttRefusal.malformed(
                            "The packet cannot be read: " + Refusal.quote(String.valueOf(cause.getMessage())));
        }
        MqttMessageType type = message.fixedHeader().messageType();
        try {
            return switch (type) {
                case CONNECT -> connect((MqttConnectMessage) message);
                case PUBLISH -> publish((MqttPublishMessage) message);
                case SUBSCRIBE -> subscribe((MqttSubscribeMessage) message);
                case UNSUBSCRIBE -> unsubscribe((MqttUnsubscribeMessage) message);
                case PINGREQ -> new Packet.Ping();
                case DISCONNECT -> disconnect((MqttReasonCodeAndPropertiesVariableHeader) message.variableHeader());
                default -> ack(type, (MqttPubReplyMessageVariableHeader) message.variableHeader());
            };
        } catch (Refusal refusal) {
            throw type == MqttMessageType.CONNECT
                    ? MqttRefusal.of(refusal)
                    : MqttRefusal.protocolError(refusal.detail());
        }
    }

    private Packet connect(MqttConnectMessage message) {
        MqttConnectVariableHeader header = message.variableHeader();
        MqttConnectPayload payload = message.payload();
        MqttProperties properties = header.properties();
        boolean isVersion5 = header.version() == 5;
        if (properties.getProperty(AUTHENTICATION_METHOD) != null) {
            throw new MqttRefusal(Reason.BAD_AUTHENTICATION_METHOD, "Send the token as the password.");
        } else if (properties.getProperty(AUTHENTICATION_DATA) != null) {
            throw MqttRefusal.protocolError("Authentication Data needs a method.");
        }
        String clientId = payload.clientIdentifier();
        if (clientId.getBytes(UTF_8).length > MAX_CLIENT_ID_BYTES
                || (clientId.isEmpty() && !isVersion5 && !header.isCleanSession())) {
            throw new MqttRefusal(
                    Reason.CLIENT_IDENTIFIER_NOT_VALID, "A client id has 1 to " + MAX_CLIENT_ID_BYTES + " bytes.");
        }
        Dialect plain = Dialect.plain(header.version());
        var dialect = new Dialect(
                header.version(),
                (int) number(properties, RECEIVE_MAXIMUM, plain.receiveMaximum()),
                number(properties, MAXIMUM_PACKET_SIZE, plain.maxPacketBytes()),
                (int) number(properties, TOPIC_ALIAS_MAXIMUM, 0),
                number(properties, REQUEST_PROBLEM_INFORMATION, 1) == 1);
        return new Packet.Connect(
                dialect,
                clientId,
                payload.userName(),
                header.hasPassword() ? new String(payload.passwordInBytes(), UTF_8) : "",
                header.isCleanSession(),
                header.keepAliveTimeSeconds(),
                number(properties, SESSION_EXPIRY_INTERVAL, isVersion5 || header.isCleanSession() ? 0 : Long.MAX_VALUE),
                header.isWillFlag() ? will(header, payload) : null,
                number(payload.willProperties(), WILL_DELAY_INTERVAL, 0));
    }

    private Message will(MqttConnectVariableHeader header, MqttConnectPayload payload) {
        // Netty gives no topic for one that is far too long.
        String topic = requireNonNullElse(payload.willTopic(), "");
        if (topic.isEmpty() || TopicFilter.hasWildcard(topic)) {
            throw new MqttRefusal(Reason.TOPIC_NAME_INVALID, "The will needs a topic, without wildcards.");
        }
        requireResponseTopic(payload.willProperties());
        return message(
                new Topic(topic),
                payload.willMessageInBytes(),
                header.willQos(),
                header.isWillRetain(),
                payload.willProperties());
    }

    private Packet publish(MqttPublishMessage message) {
        MqttProperties properties = message.variableHeader().properties();
        Topic topic = topicOf(message.variableHeader().topicName(), (int) number(properties, TOPIC_ALIAS, -1));
        requireResponseTopic(properties);
        int qos = message.fixedHeader().qosLevel().value();
        int packetId = qos == 0 ? 0 : message.variableHeader().packetId();
        byte[] payload = ByteBufUtil.getBytes(message.payload());
        try {
            if (topic.inMqtt.startsWith(TopicNames.REPLIES)) {
                String callId = topic.inMqtt.substring(TopicNames.REPLIES.length());
                return new Packet.Reply(
                        packetId, callId, Message.of("", payload, qos, false, properties, /* isReply= */ true, limits));
            }
            return new Packet.Publish(
                    packetId, message(topic, payload, qos, message.fixedHeader().isRetain(), properties));
        } catch (MqttRefusal refusal) {
            return new Packet.Refused(packetId, qos, refusal);
        } catch (Refusal refusal) {
            return new Packet.Refused(packetId, qos, MqttRefusal.of(refusal));
        }
    }

    private Message message(Topic topic, byte[] payload, int qos, boolean retain, MqttProperties properties) {
        if (topic.onBus.isEmpty()) {
            throw new MqttRefusal(Reason.TOPIC_NAME_INVALID, "A topic may have " + TopicNames.MAX_BYTES + " bytes.");
        } else if (topic.inMqtt.startsWith(TopicNames.OWN)) {
            throw new MqttRefusal(Reason.TOPIC_NAME_INVALID, "Only the router publishes under " + TopicNames.OWN);
        }
        return Message.of(topic.onBus, payload, qos, retain, properties, /* isReply= */ false, limits);
    }

    /** @param alias -1 for none */
    private Topic topicOf(String name, int alias) {
        if (alias == 0 || alias > Packets.TOPIC_ALIASES) {
            throw new MqttRefusal(
                    Reason.TOPIC_ALIAS_INVALID, "A Topic Alias is from 1 to " + Packets.TOPIC_ALIASES + ".");
        }
        if (name.isEmpty()) {
            Topic known = aliases.get(alias);
            if (known == null) {
                throw MqttRefusal.protocolError("A PUBLISH needs a topic, or an alias that has one.");
            }
            return known;
        }
        if (!name.equals(last.inMqtt)) {
            last = new Topic(name);
        }
        if (alias > 0) {
            aliases.put(alias, last);
        }
        return last;
    }

    private static Packet subscribe(MqttSubscribeMessage message) {
        int id = (int) number(message.idAndPropertiesVariableHeader().properties(), SUBSCRIPTION_IDENTIFIER, 0);
        List<Packet.Wanted> wanted = new ArrayList<>();
        for (MqttTopicSubscription one : message.payload().topicSubscriptions()) {
            TopicFilter filter = TopicFilter.parse(one.topicFilter());
            MqttSubscriptionOption option = one.option();
            if (filter.isShared() && option.isNoLocal()) {
                throw MqttRefusal.protocolError("A shared subscription cannot have No Local.");
            }
            var options =
                    new Packet.Options(option.qos().value(), option.isNoLocal(), option.isRetainAsPublished(), id);
            wanted.add(new Packet.Wanted(filter, options, option.retainHandling()));
        }
        return new Packet.Subscribe(message.variableHeader().messageId(), wanted);
    }

    private static Packet unsubscribe(MqttUnsubscribeMessage message) {
        List<String> filters = message.payload().topics();
        filters.forEach(TopicFilter::parse);
        return new Packet.Unsubscribe(message.variableHeader().messageId(), filters);
    }

    private static Packet disconnect(MqttReasonCodeAndPropertiesVariableHeader header) {
        return new Packet.Disconnect(
                header.reasonCode() != 0, number(header.properties(), SESSION_EXPIRY_INTERVAL, -1));
    }

    private static Packet ack(MqttMessageType type, MqttPubReplyMessageVariableHeader header) {
        return type == MqttMessageType.PUBREL
                ? new Packet.Release(header.messageId())
                : new Packet.Ack(type, header.messageId(), header.reasonCode() < 0);
    }

    private static void requireResponseTopic(MqttProperties properties) {
        MqttProperties.MqttProperty<?> topic = properties.getProperty(RESPONSE_TOPIC);
        if (topic != null
                && (topic.value().toString().isEmpty()
                        || TopicFilter.hasWildcard(topic.value().toString()))) {
            throw MqttRefusal.protocolError("A Response Topic is not empty, and has no wildcards.");
        }
    }

    private static boolean isTooLong(String topic) {
        return ByteBufUtil.utf8Bytes(topic) > TopicNames.MAX_BYTES;
    }

    private static long number(MqttProperties properties, int id, long ifAbsent) {
        MqttProperties.MqttProperty<?> property = properties.getProperty(id);
        return property == null ? ifAbsent : Integer.toUnsignedLong((Integer) property.value());
    }
}
