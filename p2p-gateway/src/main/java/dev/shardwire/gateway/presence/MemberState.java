package dev.shardwire.gateway.presence;

import dev.shardwire.gateway.redis.Role;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

@Schema(name = "Member")
public record MemberState(
        String id,

        @Schema(description = "`member` also for a peer that has joined by its claim") @Nullable
        Role role,

        boolean online) {}
