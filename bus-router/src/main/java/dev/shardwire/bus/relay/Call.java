package dev.shardwire.bus.relay;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.server.web.socket.ServiceClock;
import java.util.function.LongSupplier;

/**
 * A request as its responder gets it.
 *
 * @param deadlineMs on this router's {@link dev.shardwire.server.web.socket.ServiceClock}
 */
public record Call(String topic, String sender, Attributes attributes, byte[] data, long deadlineMs) {
    /** Between routers the deadline is on Redis's clock. The clocks are read so that a pause can only shorten it. */
    static Call read(Records in, LongSupplier redisMicros) {
        return new Call(
                in.text(),
                in.text(),
                in.attributes(),
                in.value(),
                ServiceClock.nowMs() + in.number() - redisMicros.getAsLong() / 1000);
    }

    void write(Records out, LongSupplier redisMicros) {
        out.put(topic)
                .put(sender)
                .put(attributes)
                .put(data)
                .put(redisMicros.getAsLong() / 1000 + deadlineMs - ServiceClock.nowMs());
    }
}
