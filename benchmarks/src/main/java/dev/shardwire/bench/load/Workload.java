package dev.shardwire.bench.load;

import java.util.function.DoubleSupplier;

/** Decides when to send, and makes one figure of each window. It does not know which server it drives. */
public interface Workload {
    /** Sends whatever is due. */
    void send();

    /** The units of work finished and checked so far. */
    long done();

    /** After the last window, for a workload that would go on sending by itself. */
    default void stop() {}

    /** Whether all that was sent has arrived everywhere. */
    boolean isSettled();

    /** Warming up ends with the first call. */
    void beginWindow();

    /** Gives the figure when asked, after the last window: working it out in between would delay messages. */
    DoubleSupplier endWindow();

    /** For a part of the warm-up: sends few messages at a time, with lulls between them. */
    void setTrickling(boolean trickling);
}
