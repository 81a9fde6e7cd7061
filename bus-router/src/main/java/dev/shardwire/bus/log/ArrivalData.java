package dev.shardwire.bus.log;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decodes log entries, and gives their arrivals the data that they are logged without. That of a message in transit is
 * in memory. That of a landed one goes with the entry in which it landed, so it outlasts all its arrivals. On the state loop.
 */
public final class ArrivalData {
    /** Bounds the data that one chunk of the log keeps in memory, however little its entries take. */
    private static final int CHUNK_BYTES = 4 << 20;

    private static final int OVERHEAD_BYTES = 192;
    private static final byte[] ABSENT = {};

    private final Supplier<Traffic> traffic;
    private final Source source;
    private final Pool pool;
    /** Arrivals of the same messages can fill thousands of entries, which must not each fetch them again. */
    private final Map<String, Kept> recentlyUsed = new LinkedHashMap<>(16, 0.75f, true);

    private boolean usedSinceTidy;

    /** The data of landed messages, by their ids; without those that have been trimmed from the log. */
    @FunctionalInterface
    public interface Source {
        CompletableFuture<Map<String, byte[]>> landed(List<String> messageIds);
    }

    /** @param trimmed how many entries before these have left the log since they were read */
    public record Decoded(int trimmed, List<Batch> batches) {}

    private record Kept(byte[] data, Lease lease) {}

    public ArrivalData(Supplier<Traffic> traffic, Source source, Pool pool) {
        this.traffic = traffic;
        this.source = source;
        this.pool = pool;
    }

    /** For the entry that is applied next, whose messages are all still in transit. */
    public Batch decodeNext(byte[] payload) {
        return Decoder.batch(payload, (id, length) -> inTransit(id));
    }

    /** The data that goes with the entry that is applied next. */
    public int landingBytes(Batch next) {
        int bytes = 0;
        for (Progress progress : next.progress()) {
            bytes += progress.landed() ? inTransit(progress.messageId()).length : 0;
        }
        return bytes;
    }

    /** For consecutive entries that have been applied. It stops early if they refer to much data. */
    public CompletableFuture<Decoded> decode(List<byte[]> payloads) {
        Lookup lookup = new Lookup();
        List<Batch> batches = new ArrayList<>();
        while (batches.size() < payloads.size() && lookup.bytes < CHUNK_BYTES) {
            batches.add(Decoder.batch(payloads.get(batches.size()), lookup));
        }
        if (lookup.missing.isEmpty()) {
            return CompletableFuture.completedFuture(new Decoded(0, batches));
        }
        List<byte[]> taken = payloads.subList(0, batches.size());
        return source.landed(List.copyOf(lookup.missing)).thenApply(fetched -> {
            fetched.forEach(this::keep);
            lookup.found.putAll(fetched);
            return decodeAgain(taken, lookup);
        });
    }

    /** Call now and then. */
    public void tidy() {
        if (!usedSinceTidy) {
            recentlyUsed.values().forEach(kept -> kept.lease.release());
            recentlyUsed.clear();
        }
        usedSinceTidy = false;
    }

    private static Decoded decodeAgain(List<byte[]> payloads, Lookup lookup) {
        List<Batch> batches = new ArrayList<>();
        for (byte[] payload : payloads) {
            lookup.missing.clear();
            batches.add(Decoder.batch(payload, lookup));
            if (!lookup.missing.isEmpty()) {
                batches.clear();
            }
        }
        return new Decoded(payloads.size() - batches.size(), batches);
    }

    private byte[] inTransit(String id) {
        return requireNonNull(traffic.get().message(id), id).data();
    }

    private byte @Nullable [] atHand(String id) {
        SimulatedMessage message = traffic.get().message(id);
        if (message != null) {
            return message.data();
        }
        usedSinceTidy = true;
        Kept kept = recentlyUsed.get(id);
        return kept == null ? null : kept.data;
    }

    private void keep(String id, byte[] data) {
        recentlyUsed.computeIfAbsent(id, first -> new Kept(data, pool.lease(this, data.length + OVERHEAD_BYTES)));
        for (Iterator<Kept> oldest = recentlyUsed.values().iterator(); pool.isOverdrawn(); oldest.remove()) {
            oldest.next().lease.release();
        }
    }

    /** Holds on to what it finds, since a message may land, or be pushed out of memory, while the rest is fetched. */
    private final class Lookup implements Decoder.Data {
        final Map<String, byte[]> found = new HashMap<>();
        final Set<String> missing = new HashSet<>();
        long bytes;

        @Override
        public byte[] of(String id, int length) {
            boolean isFirst = !found.containsKey(id) && !missing.contains(id);
            bytes += (isFirst ? length : 0) + OVERHEAD_BYTES;
            byte[] data = found.computeIfAbsent(id, ArrivalData.this::atHand);
            if (data != null) {
                return data;
            }
            missing.add(id);
            return ABSENT;
        }
    }
}
