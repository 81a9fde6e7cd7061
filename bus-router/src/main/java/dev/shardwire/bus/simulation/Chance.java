package dev.shardwire.bus.simulation;

import dev.shardwire.wire.BusPath;
import java.util.SplittableRandom;

/**
 * The random draws of one simulated message. They follow from its world's seed, its number and the bus alone, so neither the
 * replica that plans a step nor other traffic can change them.
 */
public record Chance(long bits) {
    static Chance of(long seed, long messageNumber) {
        return new Chance(seed).with(0).with(messageNumber);
    }

    /** A bus counts by its path below its root, so that a copy of a tree under another name fares the same. */
    Chance on(BusPath bus) {
        Chance chance = this;
        String path = bus.text();
        for (int i = bus.root().text().length(); i < path.length(); i++) {
            chance = chance.with(path.charAt(i));
        }
        return chance;
    }

    boolean loses(double loss) {
        return with(-1).fraction() < loss;
    }

    /** From 0 to {@code most}, all equally likely. */
    long jitterMicros(long most) {
        return (long) (with(-2).fraction() * (most + 1));
    }

    private Chance with(long value) {
        return new Chance(new SplittableRandom(bits ^ value).nextLong());
    }

    private double fraction() {
        return (bits >>> 11) * 0x1p-53;
    }
}
