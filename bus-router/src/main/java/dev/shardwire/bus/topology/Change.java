package dev.shardwire.bus.topology;

/** One step in the history of the forest. */
public sealed interface Change {
    /** A bus was created, or its path changed. */
    record Placed(BusState bus) implements Change {}

    /** Only its bandwidth changed. */
    record BandwidthChanged(BusState bus) implements Change {}

    /** A leaf was removed. */
    record Removed(String id) implements Change {}
}
