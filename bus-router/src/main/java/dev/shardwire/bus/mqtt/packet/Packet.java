package dev.shardwire.bus.mqtt.packet;

import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client has sent, checked against the standard. */
public sealed interface Packet {
    /**
     * @param keepAliveSeconds 0 for none
     * @param expirySeconds for which the session outlasts the connection
     */
    record Connect(
            Dialect dialect,
            String clientId,
            @Nullable String userName,
            String password,
            boolean isCleanStart,
            int keepAliveSeconds,
            long expirySeconds,
            @Nullable Message will,
            long willDelaySeconds)
            implements Packet {}

    /** @param packetId 0 with QoS 0, here and in the next two */
    record Publish(int packetId, Message message) implements Packet {}

    /** A PUBLISH on the response topic of a call. */
    record Reply(int packetId, String callId, Message message) implements Packet {}

    /** A PUBLISH that the standard allows and the router does not take. */
    record Refused(int packetId, int qos, MqttRefusal why) implements Packet {}

    /** A PUBACK, PUBREC or PUBCOMP. */
    record Ack(MqttMessageType type, int packetId, boolean isRefusal) implements Packet {}

    /** A PUBREL. */
    record Release(int packetId) implements Packet {}

    record Subscribe(int packetId, List<Wanted> filters) implements Packet {}

    record Unsubscribe(int packetId, List<String> filters) implements Packet {}

    record Ping() implements Packet {}

    /** @param expirySeconds -1 to leave it as it is */
    record Disconnect(boolean sendsWill, long expirySeconds) implements Packet {}

    /** The connection ends here: it has broken the rules, or the router closes it. */
    record Broken(MqttRefusal why) implements Packet {}

    /** The connection is gone. */
    record Closed() implements Packet {}

    record Wanted(TopicFilter filter, Options options, MqttSubscriptionOption.RetainedHandlingPolicy retainHandling) {}

    /**
     * What a session keeps of a subscription beside its filter, as the JSON of this record.
     *
     * @param id its Subscription Identifier; 0 for none
     */
    record Options(int qos, boolean noLocal, boolean retainAsPublished, int id) {}
}
