package dev.shardwire.bus.retained;

/** One topic on one bus. */
public record RetainedTopic(String busId, String topic) {
    public static RetainedTopic parse(String name) {
        String[] parts = name.split("\n", 2);
        return new RetainedTopic(parts[0], parts[1]);
    }

    /** As Redis knows it. */
    public String name() {
        return busId + '\n' + topic;
    }
}
