package dev.shardwire.bus.routing;

import dev.shardwire.wire.BusPath;

/**
 * All of a message but its data and id. Many messages share one, so it is stored and matched once.
 *
 * @param atMicros when a simulated message arrived or was dropped, since its clock's origin; otherwise {@link #UNTIMED}
 */
public record Envelope(String topic, BusPath sender, double size, Audience audience, long atMicros) {
    public static final long UNTIMED = -1;

    public Envelope(String topic, BusPath sender, double size, Audience audience) {
        this(topic, sender, size, audience, UNTIMED);
    }

    public boolean isTimed() {
        return atMicros != UNTIMED;
    }
}
