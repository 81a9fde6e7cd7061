package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Status;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@Schema(name = "Registration")
record InstanceBody(
        @Schema(description = "Each is host:port or a URI", requiredMode = Schema.RequiredMode.REQUIRED) @Nullable
        List<String> addresses,

        @Schema(description = "Text for callers to read and filter by") @Nullable
        Map<String, String> metadata,

        @Schema(defaultValue = "up") @Nullable Status status,

        @Schema(description = "The lease, renewed by repeating this call; 0 never expires", defaultValue = "30")
        @Nullable
        Integer ttlSeconds,

        @Schema(description = "Refuses any second instance of this service", defaultValue = "false") @Nullable
        Boolean unique,
        // What an answer has besides, so that it can be sent back as it is.
        @Schema(hidden = true) @Nullable String service,
        @Schema(hidden = true) @Nullable String id,
        @Schema(hidden = true) @Nullable Status statusOverride,
        @Schema(hidden = true) @Nullable Status ownStatus,
        @Schema(hidden = true) @Nullable String epoch,
        @Schema(hidden = true) @Nullable Long revision,
        @Schema(hidden = true) @Nullable String expiresAt,
        @Schema(hidden = true) @Nullable Boolean stale) {

    static InstanceBody of(
            @Nullable List<String> addresses,
            @Nullable Map<String, String> metadata,
            @Nullable Status status,
            @Nullable Integer ttlSeconds,
            @Nullable Boolean unique) {
        return new InstanceBody(
                addresses, metadata, status, ttlSeconds, unique, null, null, null, null, null, null, null, null);
    }

    /** A copy of a drained entry must not make the override its owner's own word. */
    Status statusOfOwner() {
        return ownStatus != null && status == statusOverride ? ownStatus : requireNonNullElse(status, Status.UP);
    }
}
