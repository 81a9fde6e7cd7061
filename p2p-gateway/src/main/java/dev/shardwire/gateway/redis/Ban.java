package dev.shardwire.gateway.redis;

import dev.shardwire.server.redis.Reply;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public record Ban(
        @Schema(description = "The peer's") String id,
        String reason,

        @Schema(description = "When it ends; absent if it is for good") @Nullable
        Instant until) {

    /** @param stored its reason, and when it ends or 0 */
    static Ban read(String peer, Reply stored) {
        long untilMillis = stored.get(1).number();
        return new Ban(peer, stored.get(0).text(), untilMillis == 0 ? null : Instant.ofEpochMilli(untilMillis));
    }

    public Refusal refusal() {
        return new Refusal(
                403,
                "banned",
                "The peer " + Refusal.quote(id) + " is banned" + (until == null ? "" : " until " + until)
                        + (reason.isEmpty() ? "." : ": " + reason),
                until == null ? Map.of("reason", reason) : Map.of("reason", reason, "until", until));
    }
}
