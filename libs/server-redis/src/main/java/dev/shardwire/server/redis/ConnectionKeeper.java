package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Epoch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link Store} connected: replaces a lost connection, learns the epoch over each, and tells the listener.
 * Use it on the state loop, except to start or stop it, or to ask whether it is up and for the latest position.
 */
final class ConnectionKeeper {
    interface Listener {
        /** Redis can be used: for the first time, after an outage, or under a new epoch. */
        void up(Epoch epoch);

        default void down() {}
    }

    // Operators know all that is logged about Redis under one name.
    private static final Logger log = LoggerFactory.getLogger(Store.class);
    private static final Duration HEARTBEAT = Duration.ofMillis(250);

    private final StateLoop loop;
    private final RedisConnector connector;
    private final Keyspace keyspace;
    private final Script opening;
    private final List<byte[]> scriptKeys;
    private final Outages outages;
    private final RedisMemory memory;
    private final Counter epochChanges;
    private final Consumer<UnfitRedisException> exit;
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
    private final CompletableFuture<Boolean> firstUp = new CompletableFuture<>();

    private volatile @Nullable Future<?> heartbeat;
    private volatile boolean up;
    private volatile @Nullable LogPosition latest;
    private @Nullable StoreConnection connection;
    private Listener listener = epoch -> {};
    private boolean checking;
    private boolean exiting;

    ConnectionKeeper(
            StateLoop loop,
            RedisConnector connector,
            Keyspace keyspace,
            Outages outages,
            RedisMemory memory,
            MeterRegistry meters,
            Consumer<UnfitRedisException> exit) {
        this.loop = loop;
        this.connector = connector;
        this.keyspace = keyspace;
        this.outages = outages;
        this.memory = memory;
        this.exit = exit;
        opening = Script.opening(keyspace);
        scriptKeys = List.of(bytesOf(keyspace.key("meta")), bytesOf(keyspace.formatKey()));
        epochChanges = Counter.builder("shardwire.epoch.changes")
                .description("New epochs that this replica has seen since its first")
                .register(meters);
        Gauge.builder("shardwire.redis.up", () -> up ? 1 : 0)
                .description("1 while this replica can use Redis")
                .register(meters);
    }

    void start(Duration maxWait) {
        heartbeat = loop.every(HEARTBEAT, this::check);
        loop.execute(this::check);
        Throwable unfit = firstAttempt
                .completeOnTimeout(false, maxWait.toMillis(), TimeUnit.MILLISECONDS)
                .handle((reached, failure) -> failure)
                .join();
        if (unfit instanceof UnfitRedisException refusal) {
            stop();
            throw refusal;
        }
    }

    void stop() {
        Future<?> running = heartbeat;
        heartbeat = null;
        if (running != null) {
            running.cancel(false);
            loop.eventLoop().submit(this::disconnect).awaitUninterruptibly(1, TimeUnit.SECONDS);
        }
    }

    boolean isRunning() {
        return heartbeat != null;
    }

    boolean isUp() {
        return up;
    }

    CompletableFuture<?> firstUp() {
        return firstUp;
    }

    /** Null until the epoch has been learned over this connection. */
    @Nullable
    StoreConnection usableConnection() {
        return up ? connection : null;
    }

    LogPosition latest() {
        LogPosition known = latest;
        if (known == null) {
            throw Outages.unavailable();
        }
        return known;
    }

    void reached(LogPosition position) {
        latest = position;
    }

    List<byte[]> scriptKeys() {
        return scriptKeys;
    }

    /** Adds the three arguments that the prelude takes off again. */
    List<byte[]> encode(List<?> arguments) {
        List<byte[]> values = new ArrayList<>(arguments.size() + 3);
        arguments.forEach(argument -> values.add(bytesOf(argument)));
        LogPosition known = latest;
        values.add(bytesOf(keyspace.formatVersion()));
        values.add(bytesOf(known == null ? "" : known.epoch().text()));
        values.add(bytesOf(known == null ? 0 : known.sequence()));
        return values;
    }

    /** A listener that is set while Redis is up is told so. */
    void listen(Listener listener) {
        this.listener = listener;
        if (up) {
            listener.up(latest().epoch());
        }
    }

    CompletableFuture<Epoch> endEpoch(Epoch epoch) {
        StoreConnection usable = usableConnection();
        return usable == null
                ? CompletableFuture.failedFuture(Outages.unavailable())
                : learnEpoch(usable, open(usable, epoch.text()));
    }

    /** Finds a dead connection and a lost history, also while the service is idle. */
    void check() {
        if (isRunning() && !checking && !exiting) {
            CompletableFuture<Epoch> checked =
                    connection == null ? connect() : learnEpoch(connection, open(connection, ""));
            checking = true;
            checked.whenComplete((epoch, failure) -> checking = false);
        }
    }

    private CompletableFuture<Epoch> connect() {
        StoreConnection fresh = connector.connect(this::lost);
        connection = fresh;
        CompletableFuture<Reply> opened = connector
                .watchMaster(fresh)
                .thenCompose(watched -> fresh.eval(Script.VERSION_CHECK, scriptKeys, List.of()))
                .thenCompose(recentEnough -> open(fresh, ""));
        return learnEpoch(fresh, opened);
    }

    private CompletableFuture<Reply> open(StoreConnection used, String epochToEnd) {
        String random = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        return used.eval(opening, scriptKeys, encode(List.of(random, epochToEnd)));
    }

    private CompletableFuture<Epoch> learnEpoch(StoreConnection used, CompletableFuture<Reply> opened) {
        return opened.handle((reply, failure) -> {
            if (failure == null) {
                memory.measured(reply.get(2).number(), reply.get(3).number());
                opened(new LogPosition(
                        new Epoch(reply.get(0).text()), reply.get(1).number()));
                return latest().epoch();
            }
            if (used == connection) {
                lost(failure);
            }
            throw Outages.unavailable();
        });
    }

    private void opened(LogPosition position) {
        LogPosition before = latest;
        latest = position;
        boolean changed = before != null && !before.epoch().equals(position.epoch());
        if (up && !changed) {
            return;
        }
        up = true;
        outages.ended();
        if (changed) {
            epochChanges.increment();
            log.info("Epoch {} has begun", position.epoch().text());
        }
        listener.up(position.epoch());
        firstUp.complete(true);
        firstAttempt.complete(true);
    }

    void lost(Throwable cause) {
        String unfitness = Outages.unfitness(cause);
        if (latest == null && unfitness != null) {
            var unfit = new UnfitRedisException(unfitness);
            if (!firstAttempt.completeExceptionally(unfit)) {
                exiting = true;
                exit.accept(unfit);
            }
        } else if (isRunning()) {
            outages.began(cause);
            firstAttempt.complete(false);
        }
        disconnect();
    }

    private void disconnect() {
        StoreConnection closing = connection;
        connection = null;
        if (up) {
            up = false;
            listener.down();
        }
        if (closing != null) {
            closing.close();
        }
    }

    private static byte[] bytesOf(Object value) {
        return value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8);
    }
}
