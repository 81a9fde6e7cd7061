package dev.shardwire.naming.api;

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
        Boolean unique) {}
