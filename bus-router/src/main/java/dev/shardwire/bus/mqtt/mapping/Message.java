package dev.shardwire.bus.mqtt.mapping;

import dev.shardwire.bus.api.Headers;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.SessionStep;
import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frames;
import io.netty.handler.codec.mqtt.MqttProperties;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A client's message or will, in a bus's terms. A will is stored as the JSON of this record.
 *
 * @param isBytes whether {@code data} stands for a payload that is not JSON
 * @param length its size in a world that takes sizes from the data; 0 if it has named one
 * @param clears whether it removes its topic's retained value
 * @param expirySeconds 0 for never
 */
public record Message(
        String topic,
        byte[] data,
        boolean isBytes,
        int length,
        String headers,
        double size,
        int qos,
        boolean hasRetainFlag,
        boolean clears,
        long expirySeconds) {
    /** @throws Refusal if a bus cannot take it */
    public static Message of(
            String topic,
            byte[] payload,
            int qos,
            boolean retain,
            MqttProperties properties,
            boolean isReply,
            Limits limits) {
        Map<String, String> headers = properties.isEmpty() ? Map.of() : MessageProperties.toHeaders(properties);
        if (isReply && !headers.isEmpty()) {
            // It only led the reply back to its call.
            headers.remove(MessageProperties.CORRELATION_DATA);
        }
        double size = isReply ? 0 : sizeOf(headers.get(MessageProperties.SIZE));
        if (size > 0 && retain) {
            throw Refusal.badRequest("A retained value is there at once, so it cannot have the user property 'size'.");
        }
        boolean isJson = Frames.isValue(payload, limits);
        MqttProperties.MqttProperty<?> expiry = properties.getProperty(MqttProperties.PUBLICATION_EXPIRY_INTERVAL);
        // An interval of 0 still lets a message reach those who are connected.
        long expirySeconds = expiry == null ? 0 : Math.max(1, Integer.toUnsignedLong((Integer) expiry.value()));
        return new Message(
                topic,
                isJson ? payload : Payloads.asBytes(payload),
                !isJson,
                // An empty payload must not pass the others.
                headers.containsKey(MessageProperties.SIZE) ? 0 : Math.max(1, payload.length),
                Headers.toJson(headers),
                size,
                qos,
                retain,
                retain && payload.length == 0,
                expirySeconds);
    }

    public boolean needsTheLog() {
        return qos > 0 || hasRetainFlag || size > 0;
    }

    /** @param nowMillis on Redis's clock */
    public Publish asPublish(BusRef bus, long publisher, long nowMillis, @Nullable SessionStep step) {
        var mqtt = new MqttFields(
                qos, hasRetainFlag, isBytes, publisher, expirySeconds == 0 ? 0 : nowMillis + expirySeconds * 1000);
        return new Publish(
                new Publish.Address(bus, null, topic),
                data,
                size,
                length,
                null,
                headers,
                hasRetainFlag && !clears ? 1 : 0,
                mqtt,
                step);
    }

    private static double sizeOf(@Nullable String typed) {
        if (typed == null) {
            return 0;
        }
        double size = typed.strip().matches("\\d+(\\.\\d+)?([eE][+-]?\\d+)?")
                ? Double.parseDouble(typed.strip())
                : Double.NaN;
        if (!Double.isFinite(size)) {
            throw Refusal.badRequest(
                    "The user property 'size' makes a message simulated data, so it must be a number such as 500, not "
                            + Refusal.quote(typed) + ".");
        }
        return size;
    }
}
