package dev.shardwire.bus.simulation;

import dev.shardwire.bus.topology.WorldClock;
import dev.shardwire.bus.topology.WorldState;
import dev.shardwire.wire.Refusal;

/** The rules for changing a world's clock and seed. Each returns the world as it will be, or refuses. */
public record ClockEdit(Traffic traffic, long realMicros) {
    /** Over 30,000 years, and far from overflowing. */
    private static final long LAST_MICROS = 1_000_000_000_000_000_000L;

    /** A clock stops on a whole millisecond, and on 0 if it stops for the first time before any message. */
    public WorldState withSpeed(WorldState world, double speed) {
        WorldClock clock = world.clock();
        if (speed == clock.speed()) {
            return world;
        }
        long now = traffic.nowMicros(world.name(), realMicros);
        long origin = clock.originMicros();
        if (speed == 0) {
            now += Math.floorMod(origin - now, 1000);
            boolean isUnused =
                    traffic.started(world.name()) == 0 && traffic.nextDueMicros(world.name()) == Long.MAX_VALUE;
            origin = origin == 0 && isUnused ? now : origin;
        }
        return world.withClock(new WorldClock(origin, realMicros, now, speed));
    }

    public WorldState withSeed(WorldState world, long seed) {
        return world.withSeed(seed, traffic.started(world.name()));
    }

    public WorldState advanceBy(WorldState world, long micros) {
        return advance(world, world.clock().setToMicros() + Math.min(micros, LAST_MICROS));
    }

    /** @param micros since the clock's origin */
    public WorldState advanceTo(WorldState world, long micros) {
        return advance(world, world.clock().originMicros() + Math.min(micros, LAST_MICROS));
    }

    public WorldState advanceToNext(WorldState world) {
        long next = traffic.nextDueMicros(world.name());
        return advance(world, next == Long.MAX_VALUE ? 0 : next);
    }

    /** A clock never goes back. */
    private WorldState advance(WorldState world, long toMicros) {
        WorldClock clock = world.clock();
        if (!clock.isPaused()) {
            throw new Refusal(
                    409,
                    "not-paused",
                    "The world " + Refusal.quote(world.name())
                            + " is running. Pause it first, by setting its 'speed' to 0.");
        }
        if (toMicros > LAST_MICROS) {
            throw Refusal.badRequest("A world's clock ends after about 30,000 years. Advance it by less.");
        }
        return toMicros <= clock.setToMicros()
                ? world
                : world.withClock(new WorldClock(clock.originMicros(), realMicros, toMicros, 0));
    }
}
