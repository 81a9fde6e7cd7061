package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The applied part of the log: its newest entries from memory, the rest from Redis. */
public final class History {

    private static final long CHUNK_BYTES = 2 << 20;

    private final Source source;
    private final long maxRecentBytes;
    private final long maxAgeMicros;
    private final NavigableMap<Long, NumberedBatch> recent = new TreeMap<>();
    private final Map<Long, CompletableFuture<Chunk>> wanted = new LinkedHashMap<>();
    private long recentBytes;

    /** @param firstEntry later than the one asked for if the log was trimmed */
    public record Chunk(long firstEntry, List<NumberedBatch> batches) {}

    /** The log in Redis, and the state loop, on which all of this runs. */
    public interface Source {
        CompletableFuture<Chunk> read(long firstEntry);

        long nowMicros();

        void after(Duration delay, Runnable task);
    }

    /** Memory must keep no more than Redis does, so that all replicas agree on what is gone. */
    public History(Source source, Duration maxAge, long maxRecentBytes) {
        this.source = source;
        maxAgeMicros = TimeUnit.MICROSECONDS.convert(maxAge);
        this.maxRecentBytes = maxRecentBytes;
    }

    public CompletableFuture<Chunk> read(long firstEntry) {
        if (recent.containsKey(firstEntry)) {
            return CompletableFuture.completedFuture(fromMemory(firstEntry));
        }
        boolean idle = wanted.isEmpty();
        CompletableFuture<Chunk> chunk = wanted.computeIfAbsent(firstEntry, first -> new CompletableFuture<>());
        if (idle) {
            fetchNext();
        }
        return chunk;
    }

    void add(NumberedBatch batch) {
        recent.put(batch.number(), batch);
        recentBytes += batch.weight();
        while (recentBytes > maxRecentBytes) {
            forgetOldest();
        }
    }

    void expire(long nowMicros) {
        while (!recent.isEmpty() && recent.firstEntry().getValue().batch().atMicros() < nowMicros - maxAgeMicros) {
            forgetOldest();
        }
    }

    void clear() {
        recent.clear();
        recentBytes = 0;
    }

    long nowMicros() {
        return source.nowMicros();
    }

    void after(Duration delay, Runnable task) {
        source.after(delay, task);
    }

    private void forgetOldest() {
        recentBytes -= recent.pollFirstEntry().getValue().weight();
    }

    private Chunk fromMemory(long firstEntry) {
        List<NumberedBatch> batches = new ArrayList<>();
        long bytes = 0;
        for (NumberedBatch batch : recent.tailMap(firstEntry).values()) {
            batches.add(batch);
            bytes += batch.weight();
            if (bytes > CHUNK_BYTES) {
                break;
            }
        }
        return new Chunk(firstEntry, batches);
    }

    /** One read at a time, so that a thousand subscribers returning together hold one chunk and not a thousand. */
    private void fetchNext() {
        long firstEntry = wanted.keySet().iterator().next();
        source.read(firstEntry).whenComplete((chunk, failure) -> {
            if (failure != null) {
                List<CompletableFuture<Chunk>> all = List.copyOf(wanted.values());
                wanted.clear();
                all.forEach(reader -> reader.completeExceptionally(failure));
                return;
            }
            CompletableFuture<Chunk> readers = wanted.remove(firstEntry);
            if (!wanted.isEmpty()) {
                fetchNext();
            }
            requireNonNull(readers).complete(chunk);
        });
    }
}
