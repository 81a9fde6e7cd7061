package dev.shardwire.bus.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusState;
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

        @Schema(description = "How long a simulated message would wait here", example = "0")
        long backlogMs) {

    static BusView of(Replica replica, Bus bus) {
        return of(replica, bus.state(), bus.path());
    }

    static BusView of(Replica replica, TopologyEdit.Edited bus) {
        return of(replica, bus.state(), bus.path());
    }

    static BusView of(Replica replica, BusState bus, BusPath path) {
        long backlogMicros = replica.state()
                .traffic()
                .backlogMicros(bus.id(), replica.redis().nowMicros());
        BigDecimal bandwidth = Double.isFinite(bus.bandwidth()) ? JsonEncoder.plain(bus.bandwidth()) : null;
        return new BusView(
                bus.id(),
                bus.name(),
                path.text(),
                bus.world(),
                bus.parentId(),
                bandwidth,
                (backlogMicros + 999) / 1000);
    }
}
