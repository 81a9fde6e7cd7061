package dev.shardwire.bus.simulation;

import java.util.Comparator;

/** The moment at which a bus will have carried a message. */
record DueStep(long atMicros, SimulatedMessage message, int stop) {
    static final Comparator<DueStep> ORDER = Comparator.comparingLong(DueStep::atMicros)
            .thenComparingLong(due -> due.message().publish().serial())
            .thenComparingInt(DueStep::stop);
}
