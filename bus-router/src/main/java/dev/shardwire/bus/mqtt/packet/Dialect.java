package dev.shardwire.bus.mqtt.packet;

/**
 * How a client's CONNECT asks to be spoken to.
 *
 * @param level 3 for MQTT 3.1, 4 for 3.1.1, or 5
 * @param wantsReasons whether acknowledgements may carry a Reason String
 */
public record Dialect(int level, int receiveMaximum, long maxPacketBytes, int topicAliases, boolean wantsReasons) {

    /** Also that of a CONNECT which could not be read to its end. */
    static Dialect plain(int level) {
        return new Dialect(level, 65_535, Long.MAX_VALUE, 0, true);
    }

    public boolean isVersion5() {
        return level == 5;
    }

    boolean knowsSessionPresent() {
        return level > 3;
    }
}
