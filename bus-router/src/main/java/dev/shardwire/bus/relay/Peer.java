package dev.shardwire.bus.relay;

import java.util.HashMap;
import java.util.Map;

/** Another router, for as long as one {@link Link} of its lasts. */
final class Peer {
    final long id;
    /** The channel that only it listens to. */
    final String channel;

    final Map<Long, Responder> responders = new HashMap<>();
    /** The calls that went to it and have no outcome yet. */
    final Map<Long, Calls.Attempt> attempts = new HashMap<>();

    /** Whether it can be reached, and all its responders are known. */
    boolean isPresent;

    boolean wasGreeted;
    int quietTicks;

    Peer(long id) {
        this.id = id;
        channel = channelOf(id);
    }

    static String channelOf(long id) {
        return Long.toHexString(id);
    }
}
