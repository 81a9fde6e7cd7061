package dev.shardwire.wire;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** The name of one unbroken history. Minted epochs have a fixed width, so later ones sort higher as plain text. */
public record Epoch(@JsonValue String text) implements Comparable<Epoch> {
    private static final int TIME_DIGITS = 12;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Epoch {}

    public static Epoch of(long startMillis, long random) {
        return new Epoch("%012x-%08x".formatted(startMillis, (int) random));
    }

    /** Only for an epoch that a service minted; a client may present any text. */
    public long startMillis() {
        return Long.parseLong(text, 0, TIME_DIGITS, 16);
    }

    @Override
    public int compareTo(Epoch other) {
        return text.compareTo(other.text);
    }

    @Override
    public String toString() {
        return text;
    }
}
