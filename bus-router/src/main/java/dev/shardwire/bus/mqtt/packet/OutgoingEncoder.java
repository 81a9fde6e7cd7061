package dev.shardwire.bus.mqtt.packet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.api.JsonEncoder;
import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.mqtt.mapping.MessageProperties;
import dev.shardwire.bus.mqtt.mapping.Payloads;
import dev.shardwire.bus.mqtt.mapping.TopicNames;
import dev.shardwire.bus.relay.Call;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.MqttFields;
import io.netty.handler.codec.mqtt.MqttProperties;
import java.util.Map;
import java.util.WeakHashMap;
import org.springframework.stereotype.Component;

/** Encodes each message once for all MQTT clients, on the state loop. It keeps the last topic and properties. */
@Component
public final class OutgoingEncoder implements OutgoingMessage.Encoder<Outgoing>, TransientMessage.Encoder<Outgoing> {
    /** By their data, which all the arrivals of a simulated message share. */
    private final Map<byte[], byte[]> largePayloads = new WeakHashMap<>();

    private boolean wasFromMqtt;
    private String lastOnBus = "";
    private String topic = "";
    private byte[] topicBytes = {};
    private String lastHeaders = "";
    private byte[] properties = {};

    @Override
    public Outgoing encode(NumberedBatch batch, int index) {
        LoggedMessage message = batch.logged(index);
        Attributes attributes = message.attributes();
        double size = message.envelope().size();
        use(message.envelope().topic(), attributes);
        // No session keeps the router's own notices.
        MqttFields fields = fieldsOf(attributes, topic.startsWith(TopicNames.OWN) ? 0 : 2);
        return new Outgoing(
                attributes.kind() == Attributes.Kind.PUBLISHED ? "" : batch.id(index),
                topic,
                topicBytes,
                size > 0 ? ofSimulated(message.envelope(), attributes) : properties,
                message.isArrival() && message.isLarge()
                        ? sharedPayload(message)
                        : Payloads.of(message.data(), attributes.mqtt()),
                fields,
                attributes.kind() == Attributes.Kind.RETAINED,
                size > 0);
    }

    @Override
    public Outgoing encode(TransientMessage message) {
        Attributes attributes = message.attributes();
        use(message.envelope().topic(), attributes);
        return new Outgoing(
                "",
                topic,
                topicBytes,
                properties,
                Payloads.of(message.data(), attributes.mqtt()),
                fieldsOf(attributes, 0),
                false,
                false);
    }

    /** @param expiresAtMillis on Redis's clock */
    public Outgoing encode(Call call, String callId, long expiresAtMillis) {
        use(call.topic(), call.attributes());
        byte[] wayBack =
                Packets.encode(MessageProperties.ofCall(call.attributes().headers(), callId));
        var fields = new MqttFields(0, false, false, 0, expiresAtMillis);
        return new Outgoing("", topic, topicBytes, wayBack, Payloads.of(call.data(), null), fields, false, false);
    }

    private void use(String onBus, Attributes attributes) {
        boolean isFromMqtt = attributes.mqtt() != null;
        if (!onBus.equals(lastOnBus) || isFromMqtt != wasFromMqtt) {
            lastOnBus = onBus;
            topic = isFromMqtt ? TopicNames.toMqtt(onBus) : TopicNames.toSafeMqtt(onBus);
            topicBytes = topic.getBytes(UTF_8);
        }
        if (!attributes.headers().equals(lastHeaders) || isFromMqtt != wasFromMqtt) {
            lastHeaders = attributes.headers();
            properties = Packets.encode(MessageProperties.of(lastHeaders, isFromMqtt));
        }
        wasFromMqtt = isFromMqtt;
    }

    /** @param qos for a message from a bus's own clients */
    private static MqttFields fieldsOf(Attributes attributes, int qos) {
        MqttFields own = attributes.mqtt();
        return own != null ? own : new MqttFields(qos, attributes.retain() > 0, false, 0, 0);
    }

    private static byte[] ofSimulated(Envelope envelope, Attributes attributes) {
        boolean isFromMqtt = attributes.mqtt() != null;
        MqttProperties all = MessageProperties.of(attributes.headers(), isFromMqtt);
        if (!isFromMqtt) {
            all.add(new MqttProperties.UserProperty(
                    MessageProperties.SIZE, JsonEncoder.plain(envelope.size()).toString()));
        }
        if (envelope.isTimed()) {
            all.add(new MqttProperties.UserProperty(
                    "atMs", JsonEncoder.millis(envelope.atMicros()).toString()));
        }
        return Packets.encode(all);
    }

    @SuppressWarnings("ReferenceEquality") // An entry whose value is its key would never go.
    private byte[] sharedPayload(LoggedMessage arrival) {
        byte[] known = largePayloads.get(arrival.data());
        byte[] payload = known != null
                ? known
                : Payloads.of(arrival.data(), arrival.attributes().mqtt());
        if (payload != arrival.data()) {
            largePayloads.put(arrival.data(), payload);
        }
        return payload;
    }
}
