package dev.shardwire.bench.gateway;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bench.load.Paced;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** How long after they were due one kind of message arrives, window by window. */
final class Delays {
    private LongStream.@Nullable Builder window;
    private long firstBeginsAtNanos;

    void beginWindow() {
        if (window == null) {
            firstBeginsAtNanos = System.nanoTime();
            window = LongStream.builder();
        }
    }

    void onArrival(long dueAtNanos) {
        if (window != null && dueAtNanos - firstBeginsAtNanos >= 0) {
            window.add(System.nanoTime() - dueAtNanos);
        }
    }

    /** Gives the window's 99th percentile, in milliseconds. */
    DoubleSupplier endWindow() {
        LongStream.Builder ended = requireNonNull(window);
        window = LongStream.builder();
        return () -> Paced.percentile99(ended.build()) / 1e6;
    }
}
