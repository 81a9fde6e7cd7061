package dev.shardwire.naming.redis;

import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a replica from Redis. A load reads the hashes page by page while others go on writing, so its result is handed
 * over only after the log entries since its first page have been applied to it.
 */
public final class LogReader implements Log.Listener {
    private final Store store;
    private final RedisCommitLog commitLog;
    private final Replica replica;
    private final LaunchEpoch launch;
    private @Nullable Registry loading;

    public LogReader(Store store, StateLoop loop, RedisCommitLog commitLog, Replica replica) {
        this.store = store;
        this.commitLog = commitLog;
        this.replica = replica;
        this.launch = new LaunchEpoch(store, loop);
    }

    @Override
    public CompletableFuture<LogPosition> load() {
        loading = null;
        return launch.once()
                .thenCompose(launched -> store.run(Scripts.PAGE, List.of("sessions", "0")))
                .thenCompose(first -> {
                    LogPosition position = first.position();
                    Registry registry = new Registry(
                            position.epoch().text(),
                            position.sequence(),
                            first.reply().get(0).number());
                    // Whoever watches peers nearly always watches servers too, so the later horizon is all they need.
                    registry.forgetUpTo(Room.PEERS, first.reply().get(1).number());
                    registry.forgetUpTo(Room.SERVERS, first.reply().get(4).number());
                    loading = registry;
                    return fill(registry).thenApply(filled -> position);
                });
    }

    @Override
    public void entry(LogEntry entry) {
        List<Op> ops = commitLog.stepsOf(entry.payload());
        if (loading == null) {
            replica.onLogEntry(entry.sequence(), ops);
        } else {
            ops.forEach(loading::apply);
            loading.advanceTo(entry.sequence());
        }
    }

    /** The replica notices by itself, when its next beat fails. */
    @Override
    public void stale() {}

    @Override
    public void live() {
        Registry loaded = loading;
        loading = null;
        if (loaded != null) {
            replica.onLoaded(loaded);
        }
        replica.onRedisBack();
    }

    private CompletableFuture<Boolean> fill(Registry registry) {
        return scan("sessions", "0", (name, value) -> registry.apply(Format.attach(name, value)))
                .thenCompose(done ->
                        scan("entries", "0", (name, value) -> registry.store(reuse(Format.instance(name, value)))))
                .thenCompose(done ->
                        scan("tombstones", "0", (name, value) -> registry.store(reuse(Format.tombstone(name, value)))))
                .thenCompose(done ->
                        scan("leases", "0", (name, value) -> registry.apply(inThisEpoch(Format.date(name, value)))));
    }

    /** A new epoch grants each lease afresh. */
    private Op.Date inThisEpoch(Op.Date stored) {
        Instant start = Instant.ofEpochMilli(store.epoch().startMillis());
        return stored.at().isBefore(start) ? new Op.Date(stored.id(), start) : stored;
    }

    private CompletableFuture<Boolean> scan(String hash, String cursor, BiConsumer<String, String> onField) {
        return store.run(Scripts.PAGE, List.of(hash, cursor)).thenCompose(page -> {
            Reply fields = page.reply().get(3);
            fields.forEachField((name, value) -> onField.accept(name, value.text()));
            String next = page.reply().get(2).text();
            return next.equals("0") ? CompletableFuture.completedFuture(true) : scan(hash, next, onField);
        });
    }

    /** The old registry serves until the new one is whole, and the heap should not have to hold its entries twice. */
    private Instance reuse(Instance read) {
        Registry old = replica.loaded();
        Instance known = old == null ? null : old.find(read.id());
        return known != null && known.version().equals(read.version()) ? known : read;
    }

    private Tombstone reuse(Tombstone read) {
        Registry old = replica.loaded();
        Tombstone known = old == null ? null : old.tombstone(read.instanceId());
        return known != null && known.equals(read) ? known : read;
    }
}
