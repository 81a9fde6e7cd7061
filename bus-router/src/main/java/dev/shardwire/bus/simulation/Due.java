package dev.shardwire.bus.simulation;

import java.util.Comparator;

/** The moment at which a bus will have carried a message. */
record Due(long atMicros, Flight flight, int stop) {
    static final Comparator<Due> ORDER = Comparator.comparingLong(Due::atMicros)
            .thenComparingLong(due -> due.flight().launch().serial())
            .thenComparingInt(Due::stop);
}
