package dev.shardwire.server.redis;

import io.lettuce.core.protocol.CommandType;
import org.jspecify.annotations.Nullable;

/**
 * Waits for the log to grow, with a blocking {@code XREAD} of its index on a connection of its own. It carries no
 * payloads, so a replica is never sent its own writes back. It only saves time: while it is broken or frozen, the
 * store's heartbeat brings the same news.
 */
final class LogWatcher {
    /** Well within a link's patience, so that a quiet log is not taken for a dead connection. */
    private static final int BLOCK_MILLIS = 750;

    private final Dialer dialer;
    private final String indexKey;
    private final Runnable onRing;
    private @Nullable Link link;
    private boolean wanted;
    private boolean dialing;
    private boolean waiting;
    private long heard;

    /** {@code onRing} is called whenever a wait has ended or another can begin. */
    LogWatcher(Dialer dialer, String indexKey, Runnable onRing) {
        this.dialer = dialer;
        this.indexKey = indexKey;
        this.onRing = onRing;
    }

    /** The highest entry number heard of since {@link #close}. */
    long heard() {
        return heard;
    }

    /** Connects, unless it is connected. */
    void open() {
        wanted = true;
        if (link == null && !dialing) {
            dialing = true;
            dialer.dial(this::connected, failure -> {
                dialing = false;
                drop();
            });
        }
    }

    void awaitEntryAfter(long sequence) {
        Link via = link;
        if (via == null || waiting) {
            return;
        }
        waiting = true;
        var arguments = Link.arguments().add("COUNT").add(1).add("BLOCK").add(BLOCK_MILLIS);
        arguments.add("STREAMS").add(indexKey).add(sequence);
        via.send(CommandType.XREAD, arguments).whenComplete((streams, failure) -> {
            if (via != link) {
                return;
            }
            if (failure != null) {
                drop();
                return;
            }
            waiting = false;
            if (!streams.isNil()) {
                heard = Page.sequenceOf(streams.get(0).get(1).get(0));
            }
            onRing.run();
        });
    }

    void close() {
        wanted = false;
        heard = 0;
        drop();
    }

    private void connected(Link opened) {
        dialing = false;
        link = opened;
        if (wanted) {
            onRing.run();
        } else {
            drop();
        }
    }

    private void drop() {
        Link closing = link;
        link = null;
        waiting = false;
        if (closing != null) {
            closing.close();
        }
    }
}
