package dev.shardwire.gateway.message;

import dev.shardwire.gateway.packet.Packet;
import java.util.HashSet;
import java.util.Set;

/** One sender's message ids, in the original's order: bytes 1 1, 1 2, … 255 255 and round again. */
public final class MessageIds {
    public static final int FIRST = Packet.id(1, 1);
    public static final int COUNT = 255 * 255;

    private final Set<Integer> inFlight = new HashSet<>();
    private int next;

    /** The next id that is not in flight. The caller keeps fewer than {@link #COUNT} in flight. */
    public int take() {
        if (inFlight.size() == COUNT) {
            throw new IllegalStateException("every message id is in flight");
        }
        int id;
        do {
            id = Packet.id(next / 255 + 1, next % 255 + 1);
            next = (next + 1) % COUNT;
        } while (!inFlight.add(id));
        return id;
    }

    public void release(int id) {
        inFlight.remove(id);
    }
}
