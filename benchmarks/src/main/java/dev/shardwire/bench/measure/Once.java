package dev.shardwire.bench.measure;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run that several benchmarks share: the first to ask makes it happen. */
public final class Once<T> implements Supplier<T> {
    private final Supplier<T> run;
    private @Nullable T result;

    public Once(Supplier<T> run) {
        this.run = run;
    }

    @Override
    public T get() {
        if (result == null) {
            result = run.get();
        }
        return result;
    }
}
