package dev.shardwire.naming.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Whether an instance wants new work. */
public enum Status {
    @JsonProperty("up")
    UP,
    @JsonProperty("draining")
    DRAINING
}
