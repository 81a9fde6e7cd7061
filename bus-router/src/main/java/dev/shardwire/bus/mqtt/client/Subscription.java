package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.relay.Serving;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One filter of one client. */
final class Subscription {
    final TopicFilter filter;
    final List<String> patterns;

    /** Those under which it reads the log, one for each pattern. A shared one has none. */
    final List<String> labels = new ArrayList<>(0);

    /** The labels whose retained values are on their way. */
    final Set<String> replaying = new HashSet<>(0);

    final List<Serving> servings = new ArrayList<>(0);

    /** Null unless it is shared. */
    @Nullable
    ShareJobs share;

    /** Whether Redis says that it is owed retained values. */
    boolean isOwedRetained;

    /** Whether its retained values wait for the older messages in the session's queue. */
    boolean awaitsBacklog;

    int unacknowledgedValues;
    private Packet.Options options;

    // A persistent session's queue has its messages from between these positions. Any others come from the log.
    private long jobsAfter;
    private long jobsThrough;

    Subscription(TopicFilter filter, Packet.Options options) {
        this.filter = filter;
        this.options = options;
        patterns = filter.patterns();
        jobsThrough = options.qos() > 0 ? Long.MAX_VALUE : 0;
    }

    Packet.Options options() {
        return options;
    }

    /** @param position the end of the log */
    void change(Packet.Options changed, long position) {
        if (options.qos() == 0 && changed.qos() > 0) {
            jobsAfter = position;
            jobsThrough = Long.MAX_VALUE;
        } else if (options.qos() > 0 && changed.qos() == 0) {
            jobsThrough = position;
        }
        options = changed;
    }

    /** An earlier job would be older than the retained values that it has begun with. */
    void beginAfter(long position) {
        jobsAfter = position;
    }

    /** The id of a simulated message says when it set out, and not when it arrived. */
    boolean ownsJob(Outgoing job, long position) {
        return !filter.isShared()
                && (position > jobsAfter || job.isSimulated())
                && position <= jobsThrough
                && filter.matches(job.topic());
    }

    boolean wants(Outgoing message, Context context) {
        return filter.admits(message.topic())
                && !(options.noLocal()
                        && message.fields().publisher() == context.sender().publisher())
                && !(message.expires() && message.hasExpired(context.nowMillis()));
    }

    Packets.Delivery deliveryOf(Outgoing message) {
        return new Packets.Delivery(
                Math.min(options.qos(), message.fields().qos()),
                message.isRetainedValue()
                        || (options.retainAsPublished() && message.fields().hasRetainFlag()),
                options.id() == 0 ? List.of() : List.of(options.id()));
    }
}
