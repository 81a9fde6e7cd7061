package dev.shardwire.gateway.delivery;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shardwire.wire.Refusal;
import java.util.Locale;

/** The throttle that a peer asked for. */
public enum Pace {
    DEFAULT,
    WOW;

    public static Pace parse(String text) {
        for (Pace pace : values()) {
            if (pace.name().equalsIgnoreCase(text)) {
                return pace;
            }
        }
        throw Refusal.badRequest("'throttle' must be default or wow, not " + Refusal.quote(text) + ".");
    }

    @JsonValue
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
