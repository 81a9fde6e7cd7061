package dev.shardwire.gateway.group;

import dev.shardwire.bus.client.Message;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.wire.BusPath;
import org.jspecify.annotations.Nullable;

/** One socket's place in one group. */
final class Joined {
    final Membership membership;
    final Group group;

    /** As it was joined, which is how frames go on naming the group. */
    final BusPath path;

    /** Where the member was last told that the bus is. */
    BusPath bus;

    /** What a server has made it, as far as the member has been told. */
    @Nullable
    Role role;

    boolean isByClaim;

    /** It gets no message before its history. */
    boolean awaitsHistory;

    /** The cursor up to which its history has stood in for the group's messages. */
    @Nullable
    String historyEnd;

    Joined(Membership membership, Group group, BusPath path) {
        this.membership = membership;
        this.group = group;
        this.path = path;
        bus = path;
    }

    boolean wants(String routerId) {
        if (historyEnd != null && Message.PUBLISH_ORDER.compare(routerId, historyEnd) > 0) {
            historyEnd = null;
        }
        return !awaitsHistory && historyEnd == null;
    }
}
