package dev.shardwire.naming.sync;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Bounds what catch-ups hold together. Each keeps a list of its entries until its reader has the last, and a new epoch
 * starts one for every watcher at once; past the bound, large ones wait their turn.
 */
final class Turns {
    static final int MAX_HELD = 2_000_000;

    /** A catch-up of up to this many entries never waits. */
    private static final int SMALL = 500;

    private final Map<Watcher, Integer> reading = new HashMap<>();
    private final Set<Watcher> waiting = new LinkedHashSet<>();
    private long held;
    private boolean admitting;

    /** If false, the watcher is asked to catch up again when there is room. */
    boolean take(Watcher watcher, int entries) {
        if (entries <= SMALL) {
            return true;
        }
        if (held >= MAX_HELD) {
            waiting.add(watcher);
            return false;
        }
        reading.put(watcher, entries);
        held += entries;
        return true;
    }

    boolean isWaiting(Watcher watcher) {
        return waiting.contains(watcher);
    }

    /** The watcher has been sent its last part, or has gone. */
    void end(Watcher watcher) {
        waiting.remove(watcher);
        held -= reading.getOrDefault(watcher, 0);
        reading.remove(watcher);
        // A catch-up that is sent whole ends within this loop.
        if (!admitting) {
            admitting = true;
            while (held < MAX_HELD && !waiting.isEmpty()) {
                Watcher next = waiting.iterator().next();
                waiting.remove(next);
                next.catchUp();
            }
            admitting = false;
        }
    }
}
