package dev.shardwire.naming;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.naming.registry.Usage;
import dev.shardwire.naming.replica.Replica;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** What an operator asks of the naming service. Gauges show the last sample, as only the state loop may read the rules. */
final class NamingMeters implements Replica.Observer {
    private final Map<Sync.Mode, Counter> syncs = new EnumMap<>(Sync.Mode.class);
    private final Map<Tombstone.Reason, Counter> removals = new EnumMap<>(Tombstone.Reason.class);
    private final Counter registrations;
    private final Counter renewals;
    private final Timer deliveries;
    private final Capacity capacity;
    private volatile Sample sample = new Sample(RoomSample.EMPTY, RoomSample.EMPTY, 0, 0, 0, true);

    private record Sample(
            RoomSample servers, RoomSample peers, int sessions, long revision, int replicas, boolean stale) {}

    private record RoomSample(int entries, long bytes, int tombstones, int drained, double filled) {
        static final RoomSample EMPTY = new RoomSample(0, 0, 0, 0, 0);
    }

    NamingMeters(MeterRegistry meters, Capacity capacity) {
        this.capacity = capacity;
        for (Sync.Mode mode : Sync.Mode.values()) {
            syncs.put(mode, meters.counter("shardwire.naming.syncs", "mode", label(mode)));
        }
        for (Tombstone.Reason reason : Tombstone.Reason.values()) {
            removals.put(reason, meters.counter("shardwire.naming.removals", "reason", label(reason)));
        }
        registrations = meters.counter("shardwire.naming.registrations");
        renewals = meters.counter("shardwire.naming.renewals");
        deliveries = Timer.builder("shardwire.deliveries")
                .description("Handing one batch of changes to the watchers")
                .register(meters);
        gauge(
                meters,
                "entries",
                () -> sample.servers().entries() + sample.peers().entries());
        gauge(
                meters,
                "size.bytes",
                () -> sample.servers().bytes() + sample.peers().bytes());
        gauge(
                meters,
                "tombstones",
                () -> sample.servers().tombstones() + sample.peers().tombstones());
        gauge(meters, "drained", () -> sample.servers().drained());
        gauge(meters, "peers", () -> sample.peers().entries());
        gauge(meters, "fill.ratio", () -> sample.servers().filled(), "room", label(Room.SERVERS));
        gauge(meters, "fill.ratio", () -> sample.peers().filled(), "room", label(Room.PEERS));
        gauge(meters, "sessions", () -> sample.sessions());
        gauge(meters, "revision", () -> sample.revision());
        gauge(meters, "replicas", () -> sample.replicas());
        gauge(meters, "stale", () -> sample.stale() ? 1 : 0);
    }

    void sample(Replica replica) {
        Registry registry = replica.loaded();
        if (registry != null) {
            sample = new Sample(
                    sample(registry, Room.SERVERS),
                    sample(registry, Room.PEERS),
                    registry.holders().size(),
                    registry.revision(),
                    replica.liveReplicas().size(),
                    replica.isStale());
        }
    }

    @Override
    public void onSync(Sync.Mode mode) {
        requireNonNull(syncs.get(mode)).increment();
    }

    @Override
    public void timeDelivery(Runnable delivery) {
        deliveries.record(delivery);
    }

    @Override
    public void onApplied(Op op) {
        if (op instanceof Op.Put) {
            registrations.increment();
        } else if (op instanceof Op.Renew) {
            renewals.increment();
        } else if (op instanceof Op.Bury bury) {
            requireNonNull(removals.get(bury.reason())).increment();
        }
    }

    private RoomSample sample(Registry registry, Room room) {
        Usage usage = registry.usage(room);
        return new RoomSample(
                usage.entries(),
                usage.bytes(),
                registry.tombstones(room).size(),
                usage.drained(),
                capacity.of(room).filledBy(usage));
    }

    private static void gauge(MeterRegistry meters, String name, Supplier<Number> value, String... tags) {
        Gauge.builder("shardwire.naming." + name, value).tags(tags).register(meters);
    }

    private static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
