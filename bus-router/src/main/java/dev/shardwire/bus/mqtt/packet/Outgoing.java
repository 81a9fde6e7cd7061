package dev.shardwire.bus.mqtt.packet;

import dev.shardwire.bus.routing.MqttFields;

/**
 * A bus's message as all MQTT clients get it.
 *
 * @param id empty unless it is a job or a retained value
 * @param properties those that are the same for every client, without their length
 * @param isRetainedValue whether it is sent because a subscription begins
 */
public record Outgoing(
        String id,
        String topic,
        byte[] topicBytes,
        byte[] properties,
        byte[] payload,
        MqttFields fields,
        boolean isRetainedValue,
        boolean isSimulated) {
    public boolean expires() {
        return fields.expiresAtMillis() != 0;
    }

    public boolean hasExpired(long nowMillis) {
        return expires() && fields.expiresAtMillis() <= nowMillis;
    }

    long secondsLeft(long nowMillis) {
        return Math.min(0xFFFF_FFFFL, Math.max(0, fields.expiresAtMillis() - nowMillis + 999) / 1000);
    }
}
