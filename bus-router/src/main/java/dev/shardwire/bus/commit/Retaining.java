package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedChange;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.retained.RetainedTopics;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.json.RawJson;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds to a write what it does to retained values. */
record Retaining(RetainedTopics topics, Write write) {
    /** Keeps the message of this index. */
    void keep(RetainedTopic topic, Reach reach, String owner, int index) {
        write.reliesOn().add(ChangeKind.CLEARED);
        write.retainedValues().add(new Write.RetainedValue(topic, reach, owner, index));
        Reach known = topics.on(topic.busId()).get(topic.topic());
        if (known == null || !known.equals(known.widenedTo(reach))) {
            open(topic, reach);
        }
    }

    /** Has a bus keep so many of its group's messages, without their publishers asking for it. */
    void keepHistory(Bus bus, int count) {
        var topic = new RetainedTopic(bus.id(), Topics.GROUP);
        write.retainedCounts().put(topic, count);
        open(topic, new Reach(bus.id()));
    }

    boolean hasHistory(Bus bus) {
        write.reliesOn().add(ChangeKind.HISTORY);
        return topics.on(bus.id()).containsKey(Topics.GROUP);
    }

    /**
     * Clears a topic, and tells those who may hold its values.
     *
     * @param only null for all topics of the bus
     */
    void clear(Bus bus, @Nullable String only) {
        write.reliesOn().addAll(Set.of(ChangeKind.RETAINED, ChangeKind.CLEARED));
        Map<String, Reach> kept = topics.on(bus.id());
        for (String topic : only == null ? kept.keySet() : Set.of(only)) {
            Reach reach = kept.get(topic);
            if (reach != null) {
                write.marks().add(ChangeKind.CLEARED);
                write.batch().retained().add(new RetainedChange(new RetainedTopic(bus.id(), topic), null));
                var envelope = new Envelope(
                        topic,
                        bus.path(),
                        0,
                        new Audience.Subtree(reach.topFrom(bus).path()));
                write.batch()
                        .add(new LoggedMessage(
                                envelope, RawJson.NULL.bytes(), null, Attributes.NONE.as(Attributes.Kind.CLEAR)));
            }
        }
    }

    private void open(RetainedTopic topic, Reach reach) {
        write.marks().add(ChangeKind.RETAINED);
        if (topic.topic().equals(Topics.GROUP)) {
            write.marks().add(ChangeKind.HISTORY);
        }
        write.batch().retained().add(new RetainedChange(topic, reach));
    }
}
