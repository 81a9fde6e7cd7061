package dev.shardwire.gateway.message;

import dev.shardwire.gateway.packet.Packet;
import java.util.HashSet;
import java.util.Set;

/** One sender's message ids, in the original's order: bytes 1 1, 1 2, … 255 255 and round again. */
public final class MessageIds {
    public static final int FIRST = Packet.id(1, 1);
    public static final int COUNT = 255 * 255;

    private final Set<Integer> held = new HashSet<>();
    private int next;

    /** The next id that is not held. The caller holds fewer than {@link #COUNT}. */
    public int next() {
        int id;
        do {
            id = Packet.id(next / 255 + 1, next % 255 + 1);
            next = (next + 1) % COUNT;
        } while (!held.isEmpty() && held.contains(id));
        return id;
    }

    /** Keeps the id of a message that is not sent at once from being given out again. */
    public void hold(int id) {
        held.add(id);
    }

    public void release(int id) {
        held.remove(id);
    }
}
