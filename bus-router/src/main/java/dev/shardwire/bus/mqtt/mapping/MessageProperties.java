package dev.shardwire.bus.mqtt.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.netty.handler.codec.mqtt.MqttProperties;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The properties of a PUBLISH that travel with its message, as headers. */
public final class MessageProperties {
    /** The user property that makes a message simulated data. */
    public static final String SIZE = "size";

    private static final String OURS = "mqtt:";
    private static final String PAYLOAD_FORMAT = OURS + "payload-format";
    private static final String CONTENT_TYPE = OURS + "content-type";
    private static final String RESPONSE_TOPIC = OURS + "response-topic";
    static final String CORRELATION_DATA = OURS + "correlation-data";

    /** Headers have each name once, so a user property that repeats one is numbered. So is one that looks like ours. */
    private static final Pattern NUMBERED = Pattern.compile("^" + OURS + "\\d+:");

    private MessageProperties() {}

    static Map<String, String> toHeaders(MqttProperties properties) {
        Map<String, String> headers = new LinkedHashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        for (MqttProperties.MqttProperty<?> property : properties.getProperties(MqttProperties.USER_PROPERTY)) {
            var pair = (MqttProperties.StringPair) property.value();
            int count = counts.merge(pair.key, 1, Integer::sum);
            headers.put(
                    count == 1 && !pair.key.startsWith(OURS) ? pair.key : OURS + count + ':' + pair.key, pair.value);
        }
        for (MqttProperties.MqttProperty<?> property : properties.listAll()) {
            Object value = property.value();
            switch (property.propertyId()) {
                case MqttProperties.PAYLOAD_FORMAT_INDICATOR -> headers.put(PAYLOAD_FORMAT, value.toString());
                case MqttProperties.CONTENT_TYPE -> headers.put(CONTENT_TYPE, value.toString());
                case MqttProperties.RESPONSE_TOPIC -> headers.put(RESPONSE_TOPIC, responseTopic(value.toString()));
                case MqttProperties.CORRELATION_DATA ->
                    headers.put(CORRELATION_DATA, Base64.getEncoder().encodeToString((byte[]) value));
                default -> {}
            }
        }
        return headers;
    }

    /** With the way back to a call, in place of any that its headers name. */
    public static MqttProperties ofCall(String json, String callId) {
        MqttProperties properties = of(json, /* isFromMqtt= */ false);
        properties.add(new MqttProperties.StringProperty(MqttProperties.RESPONSE_TOPIC, TopicNames.REPLIES + callId));
        properties.add(new MqttProperties.BinaryProperty(MqttProperties.CORRELATION_DATA, callId.getBytes(UTF_8)));
        return properties;
    }

    /** @param json an object of strings; empty for none */
    public static MqttProperties of(String json, boolean isFromMqtt) {
        UnaryOperator<String> text = isFromMqtt ? UnaryOperator.identity() : MessageProperties::safe;
        UnaryOperator<String> topic = isFromMqtt ? TopicNames::toMqtt : TopicNames::toSafeMqtt;
        var properties = new MqttProperties();
        if (!json.isEmpty()) {
            Json.MAPPER
                    .readTree(json)
                    .forEachEntry((name, value) ->
                            properties.add(propertyOf(text.apply(name), text.apply(value.asString()), topic)));
        }
        return properties;
    }

    private static String responseTopic(String topic) {
        if (topic.getBytes(UTF_8).length > TopicNames.MAX_BYTES || topic.startsWith(TopicNames.OWN)) {
            throw Refusal.badRequest(
                    "A Response Topic may have " + TopicNames.MAX_BYTES + " bytes, and lies outside " + TopicNames.OWN);
        }
        return TopicNames.toBus(topic);
    }

    /** One of ours whose value MQTT would not take stays a user property. */
    private static MqttProperties.MqttProperty<?> propertyOf(String name, String value, UnaryOperator<String> topic) {
        if (name.equals(PAYLOAD_FORMAT) && value.matches("[01]")) {
            return new MqttProperties.IntegerProperty(MqttProperties.PAYLOAD_FORMAT_INDICATOR, Integer.valueOf(value));
        } else if (name.equals(CONTENT_TYPE)) {
            return new MqttProperties.StringProperty(MqttProperties.CONTENT_TYPE, value);
        } else if (name.equals(RESPONSE_TOPIC) && !value.isEmpty()) {
            return new MqttProperties.StringProperty(MqttProperties.RESPONSE_TOPIC, topic.apply(value));
        } else if (name.equals(CORRELATION_DATA) && isBase64(value)) {
            return new MqttProperties.BinaryProperty(
                    MqttProperties.CORRELATION_DATA, Base64.getDecoder().decode(value));
        }
        return new MqttProperties.UserProperty(NUMBERED.matcher(name).replaceFirst(""), value);
    }

    private static boolean isBase64(String text) {
        return text.length() % 4 == 0 && text.matches("[A-Za-z0-9+/]*+={0,2}");
    }

    private static String safe(String text) {
        return TopicNames.UNSAFE.matcher(text).replaceAll(" ");
    }
}
