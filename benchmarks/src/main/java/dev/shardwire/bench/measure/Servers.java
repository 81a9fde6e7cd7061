package dev.shardwire.bench.measure;

import java.util.Map;
import java.util.OptionalLong;

/** The running processes of one side. */
public interface Servers extends AutoCloseable {
    /** By name. All their CPU and memory counts. */
    Map<String, Long> pids();

    /** The JVM that {@code --jfr} records. */
    default OptionalLong profiled() {
        return OptionalLong.empty();
    }

    @Override
    void close();
}
