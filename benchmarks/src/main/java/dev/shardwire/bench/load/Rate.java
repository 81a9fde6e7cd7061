package dev.shardwire.bench.load;

import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;

/** How fast a count grows in each window, a second. */
public final class Rate {
    private final LongSupplier done;
    private long doneBeforeWindow;
    private long windowStartNanos;

    public Rate(LongSupplier done) {
        this.done = done;
    }

    public void beginWindow() {
        doneBeforeWindow = done.getAsLong();
        windowStartNanos = System.nanoTime();
    }

    public DoubleSupplier endWindow() {
        double perSecond = (done.getAsLong() - doneBeforeWindow) * 1e9 / (System.nanoTime() - windowStartNanos);
        return () -> perSecond;
    }
}
