package dev.shardwire.gateway.delivery;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.wire.Refusal;
import java.util.Locale;

/** The throttle that a peer asked for. */
public enum ThrottleMode {
    DEFAULT,
    WOW;

    public static ThrottleMode parse(String text) {
        for (ThrottleMode throttle : values()) {
            if (throttle.name().equalsIgnoreCase(text)) {
                return throttle;
            }
        }
        throw Refusal.badRequest("'throttle' must be default or wow, not " + Refusal.quote(text) + ".");
    }

    /** A peer may ask for less than it is allowed, but not for more. */
    public Rate applyTo(Rate allowed) {
        boolean isAboveWow = allowed.isUnlimited() || allowed.bytesPerSecond() >= Rate.WOW.bytesPerSecond();
        return this == WOW && isAboveWow ? Rate.WOW : allowed;
    }

    @JsonValue
    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
