package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import org.jspecify.annotations.Nullable;

/** One pattern on one bus, for one {@link Subscriber}, which alone calls the methods that move or end it. */
final class Subscription {
    final Subscriber subscriber;
    final String label;
    final String pattern;
    final String busId;

    private BusPath path;
    private Outlet.@Nullable Sink sink;
    private long lastCursorEntry;
    private @Nullable Refusal ending;
    private @Nullable RetainedReplay retained;

    Subscription(Subscriber subscriber, String label, String pattern, String busId, BusPath path) {
        this.subscriber = subscriber;
        this.label = label;
        this.pattern = pattern;
        this.busId = busId;
        this.path = path;
    }

    /** Null unless it asked for retained values. */
    @Nullable
    RetainedReplay retained() {
        return retained;
    }

    void getsRetainedFrom(@Nullable RetainedReplay replay) {
        retained = replay;
    }

    /** While it is being given retained values, it gets nothing from the log. */
    boolean isMuted() {
        return retained != null && retained.isRunning();
    }

    /** Whether it holds retained values, and others may have joined or left its tree after that entry. */
    boolean missedMoveAfter(long entry, State state) {
        Bus bus = retained == null ? null : state.forest().withId(busId);
        return bus != null && state.retained().movedAfter(entry, bus, pattern);
    }

    boolean wants(OutgoingMessage message) {
        return retained == null ? !message.isClear() : !retained.isRunning();
    }

    BusPath path() {
        return path;
    }

    void moveTo(BusPath newPath) {
        path = newPath;
        sink = null;
    }

    /** Opened with the first message, as many subscriptions never get one. */
    Outlet.Sink sinkIn(Outlet outlet) {
        if (sink == null) {
            sink = outlet.open(label, path);
        }
        return sink;
    }

    /** The last log entry of which it has had a cursor, alone or in a message. */
    long lastCursorEntry() {
        return lastCursorEntry;
    }

    void hadCursorOf(long entry) {
        lastCursorEntry = entry;
    }

    /** Why it ends. One that is behind gets what came before from its {@link Replay} first, and nothing newer. */
    @Nullable
    Refusal ending() {
        return ending;
    }

    void endWith(Refusal why) {
        ending = why;
    }
}
