package dev.shardwire.bus.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.WorldState;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

@Schema(name = "World")
@JsonInclude(JsonInclude.Include.ALWAYS)
record WorldView(
        @Schema(example = "default") String name,

        @Schema(description = "Where it is stored, counted from 0", example = "0")
        int partition,

        @Schema(description = "How many it has that the token may see", example = "2")
        int buses,

        @Schema(description = WorldView.SPEED, example = "1")
        BigDecimal speed,

        @Schema(description = WorldView.SEED, example = "0") long seed,
        @Schema(description = WorldView.SIZE_FROM_DATA) boolean sizeFromData,

        @Schema(description = "What its clock reads", example = "0")
        BigDecimal nowMs,

        @Schema(description = "When a simulated message next arrives or is dropped; null if none is in transit")
        @Nullable
        BigDecimal nextMs) {
    static final String SPEED = "Of its clock: 1 is real time, 0 pauses, and 1000 is the most";
    static final String SEED = "For jitter and loss";
    static final String SIZE_FROM_DATA = "Whether a publish without a size is simulated at its length in bytes";

    static WorldView of(Replica replica, String name, int buses) {
        WorldState world = replica.state().forest().world(name);
        Traffic traffic = replica.state().traffic();
        long originMicros = world.clock().originMicros();
        long nextMicros = traffic.nextDueMicros(name);
        return new WorldView(
                name,
                replica.number(),
                buses,
                JsonEncoder.plain(world.clock().speed()),
                world.seed(),
                world.sizeFromData(),
                JsonEncoder.millis(traffic.nowMicros(name, replica.redis().nowMicros()) - originMicros),
                nextMicros == Long.MAX_VALUE ? null : JsonEncoder.millis(nextMicros - originMicros));
    }

    /** A world of which the grant covers nothing is not found. */
    static WorldView of(Replica replica, String name, Grant grant) {
        Integer buses = replica.state().forest().worlds(grant).get(name);
        if (buses == null) {
            throw Forest.noWorld(name);
        }
        return of(replica, name, buses);
    }
}
