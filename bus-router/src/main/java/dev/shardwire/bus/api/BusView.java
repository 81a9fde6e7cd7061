package dev.shardwire.bus.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.wire.BusPath;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

@Schema(name = "Bus")
@JsonInclude(JsonInclude.Include.ALWAYS)
record BusView(
        @Schema(description = "Stays the same when the bus moves", example = "b5d1c07e94a2f6b38")
        String id,

        @Schema(example = "bridge") String name,
        @Schema(example = "/ship/bridge") String path,

        @Schema(example = "default") String world,

        @Schema(description = "The parent's id; null for a root") @Nullable
        String parent,

        @Schema(description = "Size units a second; null for no limit", example = "1000") @Nullable
        BigDecimal bandwidth,

        @Schema(description = LinkFields.LATENCY, example = "0")
        BigDecimal latencyMs,

        @Schema(description = LinkFields.JITTER, example = "0")
        BigDecimal jitterMs,

        @Schema(description = LinkFields.LOSS, example = "0")
        BigDecimal loss,

        @Schema(description = LinkFields.DOWN) boolean down,

        @Schema(description = "How long a simulated message would wait here, on its world's clock", example = "0")
        long backlogMs) {

    static BusView of(Replica replica, Bus bus) {
        return of(replica, bus.state(), bus.path());
    }

    static BusView of(Replica replica, TopologyEdit.Edited bus) {
        return of(replica, bus.state(), bus.path());
    }

    static BusView of(Replica replica, BusState bus, BusPath path) {
        long backlogMicros =
                replica.state().traffic().backlogMicros(bus, replica.redis().nowMicros());
        LinkSettings link = bus.link();
        return new BusView(
                bus.id(),
                bus.name(),
                path.text(),
                bus.world(),
                bus.parentId(),
                Double.isFinite(link.bandwidth()) ? JsonEncoder.plain(link.bandwidth()) : null,
                JsonEncoder.millis(link.latencyMicros()),
                JsonEncoder.millis(link.jitterMicros()),
                JsonEncoder.plain(link.loss()),
                link.isDown(),
                (backlogMicros + 999) / 1000);
    }
}
