package dev.shardwire.bus.topology;

/**
 * What is stored of a world, once any of it has been set.
 *
 * @param seededAtMessage how many simulated messages the world had when its seed was set; numbering restarts there
 * @param sizeFromData whether a publish without a size is simulated at its length
 */
public record WorldState(String name, WorldClock clock, long seed, long seededAtMessage, boolean sizeFromData) {
    public static WorldState initial(String name) {
        return new WorldState(name, WorldClock.REAL, 0, 0, false);
    }

    public WorldState withClock(WorldClock newClock) {
        return new WorldState(name, newClock, seed, seededAtMessage, sizeFromData);
    }

    public WorldState withSeed(long newSeed, long atMessage) {
        return new WorldState(name, clock, newSeed, atMessage, sizeFromData);
    }

    public WorldState withSizeFromData(boolean isOn) {
        return new WorldState(name, clock, seed, seededAtMessage, isOn);
    }
}
