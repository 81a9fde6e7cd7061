package dev.shardwire.bus.mqtt.session;

import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Redis held of a session when a connection opened it.
 *
 * @param queueId of its private queue, which need not exist yet; null unless the session is persistent
 * @param sent by packet id
 * @param received the packet ids of the QoS 2 publishes that the client has yet to release
 */
public record SessionState(
        boolean isPresent, @Nullable String queueId, List<Filter> filters, Map<Integer, Sent> sent, BitSet received) {
    /**
     * @param shareId the id of its share's queue; empty if it is not shared
     * @param isOwedRetained whether the client has yet to acknowledge some of the values that it began with
     */
    public record Filter(TopicFilter filter, Packet.Options options, String shareId, boolean isOwedRetained) {}

    /**
     * A packet that the client has yet to acknowledge, stored as the JSON of this record.
     *
     * @param messageId of the job or retained value; empty once only its PUBREL is left
     * @param atMicros gives the order of PUBRELs
     */
    public record Sent(String messageId, boolean isRetainedValue, Packets.Delivery delivery, long atMicros) {}

    static SessionState of(Reply opened) {
        List<Filter> filters = new ArrayList<>();
        opened.get(2).forEachField((filter, stored) -> {
            String[] fields = stored.text().split(" ", 4);
            filters.add(new Filter(
                    TopicFilter.parse(filter),
                    Json.MAPPER.readValue(fields[3], Packet.Options.class),
                    shareIdOf(fields[1]),
                    fields[2].equals("1")));
        });
        var received = new BitSet(0);
        opened.get(4).list().forEach(id -> received.set((int) id.number()));
        Map<Integer, Sent> sent = new HashMap<>();
        opened.get(3)
                .forEachField((id, stored) ->
                        sent.put(Integer.valueOf(id), Json.MAPPER.readValue(stored.bytes(), Sent.class)));
        return new SessionState(
                opened.get(0).text().equals("resumed"),
                opened.get(1).isNil() ? null : opened.get(1).text(),
                filters,
                sent,
                received);
    }

    static String shareIdOf(String stored) {
        return stored.equals(StoredJob.NONE) ? "" : stored;
    }
}
