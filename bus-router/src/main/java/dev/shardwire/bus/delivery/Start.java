package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;

/**
 * Where in the log a subscription begins.
 *
 * @param position the first that it wants
 */
public record Start(long position, Promise promise) {
    /** What the subscriber may assume about the messages before the first that it gets. */
    enum Promise {
        /** It has had them all, so it must be told if the log turns out to be trimmed. */
        NOTHING_MISSED,
        GAP,
        NONE
    }

    public static Start now(State state) {
        return new Start(state.head().position() + 1, Promise.NOTHING_MISSED);
    }

    public static Start oldest(Bus bus) {
        return new Start(Positions.of(bus.pathSinceEntry(), 1), Promise.NONE);
    }

    /** Messages are logged by path, so they can be replayed only as far back as the bus has had its path. */
    public static Start after(Cursor cursor, Bus bus, State state) {
        long earliest = oldest(bus).position;
        long next = cursor.position() + 1;
        if (!cursor.epoch().equals(state.epoch())) {
            // After a rollback, the numbers from the start of this epoch on belong to messages that it has not seen.
            long unseen = Math.min(next, Positions.of(state.epochFirstEntry(), 0));
            return new Start(Math.max(earliest, unseen), Promise.GAP);
        }
        if (cursor.position() > state.head().position()) {
            return new Start(now(state).position, Promise.GAP);
        }
        return next < earliest ? new Start(earliest, Promise.GAP) : new Start(next, Promise.NOTHING_MISSED);
    }
}
