package dev.shardwire.peer.client;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.wire.json.RawJson;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A message to send.
 *
 * @param target a peer's id, or a bus's path for a group
 * @param key makes the application's own repeats take effect once. The client's repeats need none
 * @param mayRepeat whether the client repeats it while its outcome is unknown
 * @param replaces the slot of a transient message
 */
public record Send(
        String target,
        String prefix,
        RawJson data,
        Priority priority,
        Interface via,
        @Nullable String key,
        boolean mayRepeat,
        boolean isTransient,
        @Nullable String replaces) {
    /** A sender's busy priorities share its throttle equally, so a short message passes a long one of another. */
    public enum Priority {
        ALERT,
        NORMAL,
        BULK
    }

    /** All but the first are for testing, and take no notice of the target. */
    public enum Interface {
        NETWORK,
        /** Sends the message back to its sender. */
        RELAY,
        /** Returns its packets. */
        PRINT
    }

    private record Fields(
            @Nullable String target,
            String prefix,
            @Nullable Priority priority,
            @JsonProperty("interface") @Nullable String via,
            @Nullable String key,
            @JsonProperty("transient") @Nullable Boolean isTransient,
            @Nullable String replaces,
            RawJson data) {}

    public static Send of(String target, String prefix, RawJson data) {
        return new Send(target, prefix, data, Priority.BULK, Interface.NETWORK, null, true, false, null);
    }

    public Send withPriority(Priority newPriority) {
        return new Send(target, prefix, data, newPriority, via, key, mayRepeat, isTransient, replaces);
    }

    public Send via(Interface newInterface) {
        return new Send(target, prefix, data, priority, newInterface, key, mayRepeat, isTransient, replaces);
    }

    public Send withKey(String newKey) {
        return new Send(target, prefix, data, priority, via, newKey, mayRepeat, isTransient, replaces);
    }

    /** It is not repeated, and so needs no Redis between unhosted peers. */
    public Send withoutRepeats() {
        return new Send(target, prefix, data, priority, via, key, false, isTransient, replaces);
    }

    /** It is stored nowhere, and arrives at most once. */
    public Send asTransient() {
        return new Send(target, prefix, data, priority, via, key, false, true, replaces);
    }

    /** It is transient, and replaces this sender's last one in the slot wherever that still waits for a slow reader. */
    public Send replacing(String slot) {
        return new Send(target, prefix, data, priority, via, key, false, true, slot);
    }

    /** Refuses data that is not JSON. */
    Object fields() {
        boolean isForNetwork = via == Interface.NETWORK;
        return new Fields(
                isForNetwork ? target : null,
                prefix,
                priority == Priority.BULK ? null : priority,
                isForNetwork ? null : via.name().toLowerCase(Locale.ROOT),
                key,
                isTransient ? true : null,
                replaces,
                data.checked());
    }
}
