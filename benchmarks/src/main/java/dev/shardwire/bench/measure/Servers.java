package dev.shardwire.bench.measure;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The running processes of one side. */
public interface Servers extends AutoCloseable {
    /** By name. All their CPU and memory counts. */
    Map<String, Long> pids();

    /** For the report, such as {@code NATS 2.9.10}. */
    default List<String> versions() {
        return List.of();
    }

    /** The JVM that {@code --jfr} records. */
    default OptionalLong profiled() {
        return OptionalLong.empty();
    }

    @Override
    void close();
}
