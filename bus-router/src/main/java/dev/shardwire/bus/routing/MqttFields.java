package dev.shardwire.bus.routing;

/**
 * What a message from an MQTT client carries for other MQTT clients alone.
 *
 * @param hasRetainFlag also true of the empty message that clears a topic, which is not kept
 * @param isBytes whether its data stands for a payload that was not JSON
 * @param publisher stands for its session
 * @param expiresAtMillis on Redis's clock; 0 for never
 */
public record MqttFields(int qos, boolean hasRetainFlag, boolean isBytes, long publisher, long expiresAtMillis) {
    public static MqttFields of(long flags, long publisher, long expiresAtMillis) {
        return new MqttFields((int) flags & 3, (flags & 4) != 0, (flags & 8) != 0, publisher, expiresAtMillis);
    }

    /** The first three fields, as they are stored and relayed. */
    public byte flags() {
        return (byte) (qos | (hasRetainFlag ? 4 : 0) | (isBytes ? 8 : 0));
    }

    /** A retained message of QoS 0 is, or it would pass older values of its topic, and the subscriber would end on one of those. */
    public boolean isKeptBySessions() {
        return qos > 0 || hasRetainFlag;
    }
}
