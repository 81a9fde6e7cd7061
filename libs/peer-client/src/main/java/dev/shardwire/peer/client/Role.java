package dev.shardwire.peer.client;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a peer is in a group. */
public enum Role {
    MEMBER,
    /** It may not send to the group. */
    LISTENER;

    @JsonValue
    String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
