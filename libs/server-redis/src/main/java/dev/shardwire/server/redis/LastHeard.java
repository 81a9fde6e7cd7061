package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a partition's latest replies said of it. The state loop tells it, and any thread may ask. */
final class LastHeard {
    private final Place place;

    private volatile @Nullable LogPosition position;
    private volatile long lastChange;
    private volatile Map<String, Long> usage = Map.of();
    private volatile List<Integer> counts = List.of();

    LastHeard(Place place) {
        this.place = place;
    }

    /** The end of the log; null until Redis has answered. */
    @Nullable
    LogPosition positionIfAny() {
        return position;
    }

    /** @throws Refusal until Redis has answered */
    LogPosition position() {
        LogPosition known = position;
        if (known == null) {
            throw Outages.unavailable();
        }
        return known;
    }

    /** The last entry up to the {@link #position} that changed the state. */
    long lastChange() {
        return lastChange;
    }

    long used(String name) {
        return usage.getOrDefault(name, 0L);
    }

    /** The numbers of partitions that the data has had; empty until Redis has answered. */
    List<Integer> counts() {
        return counts;
    }

    void reached(LogPosition end, long changedAt) {
        position = end;
        lastChange = changedAt;
    }

    /** Takes in the reply of {@code open.lua}. */
    void opened(Reply reply) {
        reached(
                new LogPosition(new Epoch(reply.get(0).text()), reply.get(1).number()),
                reply.get(2).number());
        // None is forgotten with the data, or nobody would look there to find that it is gone.
        counts = Stream.concat(counts.stream(), reply.get(5).list().stream().map(count -> (int) count.number()))
                .distinct()
                .toList();
        Map<String, Long> figures = new HashMap<>();
        reply.get(6).forEachField((name, used) -> figures.put(name, used.number()));
        usage = figures;
    }

    /** Adds the prelude's arguments: no staged payload, and the four by which it checks that all this still holds. */
    List<byte[]> encode(List<?> arguments) {
        List<byte[]> values = new ArrayList<>(arguments.size() + 5);
        arguments.forEach(argument -> values.add(bytesOf(argument)));
        LogPosition known = position;
        values.add(bytesOf(""));
        values.add(bytesOf(place.count()));
        values.add(bytesOf(place.keyspace().formatVersion()));
        values.add(bytesOf(known == null ? "" : known.epoch().text()));
        values.add(bytesOf(known == null ? 0 : known.sequence()));
        return values;
    }

    private static byte[] bytesOf(Object value) {
        if (value instanceof Payload payload) {
            return payload.bytes();
        }
        return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
    }
}
