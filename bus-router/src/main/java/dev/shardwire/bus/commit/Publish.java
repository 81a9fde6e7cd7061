package dev.shardwire.bus.commit;

import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param size above 0 for simulated data
 * @param length its size in a world that takes sizes from the data; 0 if it stays real there
 * @param headers a JSON object; empty for none
 * @param retain how many values of its topic to keep; 0 if it is not one of them
 * @param mqtt null unless it is an MQTT client's
 * @param step what is done to a session together with it
 */
public record Publish(
        Address address,
        byte[] data,
        double size,
        int length,
        @Nullable String key,
        String headers,
        int retain,
        @Nullable MqttFields mqtt,
        @Nullable SessionStep step) {
    public Publish(Address address, byte[] data, double size, @Nullable String key, String headers, int retain) {
        this(address, data, size, data.length, key, headers, retain, null, null);
    }

    /** Another of the same run. */
    public Publish withData(byte[] other) {
        return new Publish(address, other, size, length == 0 ? 0 : other.length, key, headers, retain, mqtt, step);
    }

    /** Real data in every world. */
    public Publish real() {
        return new Publish(address, data, 0, 0, key, headers, retain, mqtt, step);
    }

    /** Above 0 if it is simulated data there. What is kept is there at once, and a gateway's groups count on getting all. */
    public double sizeOn(Bus sender, Forest forest) {
        if (size > 0 || !forest.sizesDataOn(sender)) {
            return size;
        }
        return retain > 0 || clears() || address.topic.equals(Topics.GROUP) ? 0 : length;
    }

    /** Whether there is nothing to refuse after its address. */
    boolean isPlain() {
        return size == 0 && key == null && retain == 0 && step == null && !clears();
    }

    /** Whether it also removes its topic's retained values, as an empty MQTT message with the retain flag does. */
    boolean clears() {
        return mqtt != null && mqtt.hasRetainFlag() && retain == 0;
    }

    /** The part that a publisher tends to repeat, so that it is checked and resolved once. */
    public record Address(BusRef bus, @Nullable BusRef within, String topic) {
        /** The buses that it names. */
        public List<BusRef> refs() {
            return within == null ? List.of(bus) : List.of(bus, within);
        }

        int chars() {
            return bus.path().text().length()
                    + (within == null ? 0 : within.path().text().length())
                    + topic.length();
        }
    }
}
