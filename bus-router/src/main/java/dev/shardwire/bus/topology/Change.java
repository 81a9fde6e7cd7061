package dev.shardwire.bus.topology;

/** One step in the history of the forest. */
public sealed interface Change {
    /** A bus was created, or its path changed. */
    record Placed(BusState bus) implements Change {}

    /** Only its link changed. */
    record LinkChanged(BusState bus) implements Change {}

    /** A leaf was removed. */
    record Removed(String id) implements Change {}

    record WorldSet(WorldState world) implements Change {}

    /** A world lost its last bus. */
    record WorldRemoved(String name) implements Change {}
}
