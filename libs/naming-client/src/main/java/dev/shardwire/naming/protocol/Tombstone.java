package dev.shardwire.naming.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;

/** What is left of a removed entry, so that a client that was away learns of the removal. */
public record Tombstone(String service, String id, String epoch, long revision, Reason reason, Instant at) {

    public enum Reason {
        /** Somebody asked for the removal. */
        @JsonProperty("unregistered")
        UNREGISTERED,
        /** The session that owned the entry ended. */
        @JsonProperty("disconnected")
        DISCONNECTED,
        /** The lease ran out. */
        @JsonProperty("expired")
        EXPIRED
    }

    public InstanceId instanceId() {
        return new InstanceId(service, id);
    }
}
