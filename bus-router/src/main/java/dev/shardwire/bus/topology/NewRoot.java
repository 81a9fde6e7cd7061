package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;

/** A root that an edit would make. No other partition may have its name, or its world. */
public record NewRoot(String name, String world) {
    public BusPath path() {
        return BusPath.root(name);
    }
}
