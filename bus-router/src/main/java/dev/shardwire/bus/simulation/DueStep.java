package dev.shardwire.bus.simulation;

import java.util.Comparator;

/** The moment at which a message will have passed a bus, or be lost there. */
record DueStep(long atMicros, SimulatedMessage message, int stop, Step.Outcome fate) {
    static final Comparator<DueStep> ORDER = Comparator.comparingLong(DueStep::atMicros)
            .thenComparingLong(due -> due.message().publish().serial())
            .thenComparingInt(DueStep::stop);

    static DueStep of(SimulatedMessage message, Step queued) {
        return new DueStep(queued.atMicros(), message, queued.stop(), queued.fate());
    }
}
