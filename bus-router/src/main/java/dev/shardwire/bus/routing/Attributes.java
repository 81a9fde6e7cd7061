package dev.shardwire.bus.routing;

import org.jspecify.annotations.Nullable;

/**
 * What a message says of itself beside its envelope. None of it bears on where the message goes.
 *
 * @param subject of its publisher's token; empty for none
 * @param headers a JSON object; empty for none
 * @param retain how many values of its topic are to be kept; 0 if it is not one of them
 * @param mqtt null unless an MQTT client published it
 */
public record Attributes(
        String subject,
        String headers,
        int retain,
        Kind kind,
        @Nullable MqttFields mqtt) {
    public static final Attributes NONE = new Attributes("", "", 0, Kind.PUBLISHED);

    public enum Kind {
        PUBLISHED,
        /** Says that a topic's retained values are gone. Only those who asked for such values get it. */
        CLEAR,
        /** A retained value, as it is read back. */
        RETAINED,
        /** A job, as it is handed to a member of its queue. */
        JOB
    }

    public Attributes(String subject, String headers, int retain, Kind kind) {
        this(subject, headers, retain, kind, null);
    }

    public Attributes as(Kind other) {
        return new Attributes(subject, headers, retain, other, mqtt);
    }

    /** What each encoding of the message repeats. */
    public int chars() {
        return subject.length() + headers.length();
    }
}
