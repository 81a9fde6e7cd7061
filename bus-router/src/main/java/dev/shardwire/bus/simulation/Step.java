package dev.shardwire.bus.simulation;

/**
 * What became of a simulated message at one stop of its route.
 *
 * @param atMicros when it happened or, for a queued message, when it will
 * @param freeAtMicros when the bus can take the next message, which latency does not delay
 * @param fate what will become of a queued message, as decided when it reached the bus
 */
public record Step(int stop, Outcome outcome, long atMicros, long freeAtMicros, Outcome fate) {
    public Step(int stop, Outcome outcome, long atMicros) {
        this(stop, outcome, atMicros, atMicros, outcome == Outcome.QUEUED ? Outcome.REACHED : outcome);
    }

    /** Whether its first three fields say it all. */
    public boolean isPlain() {
        return freeAtMicros == atMicros && (outcome != Outcome.QUEUED || fate == Outcome.REACHED);
    }

    /** The tag is what is stored; the code is the reason given for a drop. */
    public enum Outcome {
        QUEUED('q', "queued"),
        REACHED('r', "reached"),
        LINK_GONE('l', "link-gone"),
        BUS_GONE('g', "bus-gone"),
        CONGESTED('c', "bus-congested"),
        LOST('x', "lost"),
        BUS_DOWN('d', "bus-down");

        private final char tag;
        private final String code;

        Outcome(char tag, String code) {
            this.tag = tag;
            this.code = code;
        }

        public static Outcome tagged(int tag) {
            for (Outcome outcome : values()) {
                if (outcome.tag == tag) {
                    return outcome;
                }
            }
            throw new IllegalArgumentException("unknown step outcome " + tag);
        }

        public char tag() {
            return tag;
        }

        public String code() {
            return code;
        }

        public boolean isDrop() {
            return this != QUEUED && this != REACHED;
        }
    }
}
