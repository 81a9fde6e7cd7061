package dev.shardwire.bus;

import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.NewRoot;
import dev.shardwire.bus.topology.OtherPartitions;
import java.util.List;
import java.util.Optional;

/** Other partitions that have these forests, and contest no root. */
record Neighbours(List<Forest> forests) implements OtherPartitions {
    Neighbours() {
        this(List.of());
    }

    @Override
    public Optional<String> claimOn(NewRoot root) {
        return Optional.empty();
    }
}
