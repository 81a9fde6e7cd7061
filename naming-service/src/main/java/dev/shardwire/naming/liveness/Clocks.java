package dev.shardwire.naming.liveness;

import java.time.InstantSource;
import java.util.function.LongSupplier;

/**
 * @param monotonicMs measures how long things take
 * @param wall dates tombstones
 */
public record Clocks(LongSupplier monotonicMs, InstantSource wall) {}
