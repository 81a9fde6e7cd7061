package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Epoch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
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
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * Keeps a {@link Store} connected: replaces a lost connection, learns the epoch over each, and tells the listener.
 * Use it on the state loop, except to start or stop it, or to ask whether it is up.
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
    private final Topology topology;
    private final Place place;
    private final LastHeard heard;
    private final Script opening;
    private final List<byte[]> scriptKeys;
    private final FaultLog faults;
    private final RedisMemory memory;
    private final Counter epochChanges;
    private final Consumer<UnfitRedisException> exit;
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
    private final CompletableFuture<Boolean> firstUp = new CompletableFuture<>();

    private volatile @Nullable Future<?> heartbeat;
    private volatile boolean up;

    private @Nullable Master master;
    private @Nullable StoreConnection connection;
    private Disposable masterWatch = Disposables.disposed();
    private Listener listener = epoch -> {};
    private boolean checking;
    private boolean exiting;

    ConnectionKeeper(
            StateLoop loop,
            Topology topology,
            Place place,
            LastHeard heard,
            FaultLog faults,
            MeterRegistry meters,
            Consumer<UnfitRedisException> exit) {
        this.loop = loop;
        this.topology = topology;
        this.place = place;
        this.heard = heard;
        this.faults = faults;
        memory = new RedisMemory(
                () -> faults.becameFull(place.partition(), address()), () -> faults.hasRoomAgain(place.partition()));
        this.exit = exit;
        opening = Script.opening(place.keyspace());
        scriptKeys = place.tag().declaredKeys(topology.isCluster()).stream()
                .map(key -> key.getBytes(UTF_8))
                .toList();
        epochChanges = Counter.builder("shardwire.epoch.changes")
                .description("New epochs that this replica has seen since its first")
                .register(meters);
    }

    /** Completes after the first attempt, and fails if that found Redis unfit. */
    CompletableFuture<?> start() {
        heartbeat = loop.every(HEARTBEAT, this::check);
        loop.execute(this::check);
        return firstAttempt;
    }

    void stop() {
        Future<?> running = heartbeat;
        heartbeat = null;
        if (running != null) {
            running.cancel(false);
            loop.eventLoop().submit(this::disconnect).awaitUninterruptibly(1, TimeUnit.SECONDS);
        }
    }

    private boolean isRunning() {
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

    /** One more to the same master, while Redis is up. The caller closes it. */
    StoreConnection anotherConnection() {
        return requireNonNull(master).connect(loop, cause -> {});
    }

    /** While Redis is up. */
    Master master() {
        return requireNonNull(master);
    }

    RedisMemory memory() {
        return memory;
    }

    List<byte[]> scriptKeys() {
        return scriptKeys;
    }

    /** A listener that is set while Redis is up is told so. */
    void listen(Listener listener) {
        this.listener = listener;
        if (up) {
            listener.up(heard.position().epoch());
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
        return topology.masterOf(place.tag())
                .toFuture()
                .whenCompleteAsync(
                        (found, failure) -> {
                            if (failure != null) {
                                lost(failure);
                            }
                        },
                        loop)
                .thenCompose(found -> isRunning()
                        ? connectTo(requireNonNull(found))
                        : CompletableFuture.failedFuture(Outages.unavailable()));
    }

    private CompletableFuture<Epoch> connectTo(Master found) {
        StoreConnection fresh = found.connect(loop, this::lost);
        master = found;
        connection = fresh;
        masterWatch = found.successor()
                .subscribe(next -> loop.execute(() -> {
                    fresh.fail(new IOException("the master is now " + next));
                    // At once, while the answer that named the successor still holds.
                    check();
                }));
        // With the keys, a slot that is moving stops the attempt here. Without, any node can say that it is a
        // cluster's.
        List<byte[]> keys = topology.isCluster() ? scriptKeys : List.of();
        CompletableFuture<Reply> opened = fresh.eval(Script.VERSION_CHECK, keys, List.of())
                .thenCompose(fit -> fresh.call(found.wholeness()))
                .thenCompose(whole -> open(fresh, ""));
        return learnEpoch(fresh, opened);
    }

    private CompletableFuture<Reply> open(StoreConnection used, String epochToEnd) {
        String random = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        return used.eval(opening, scriptKeys, heard.encode(List.of(random, epochToEnd)));
    }

    private CompletableFuture<Epoch> learnEpoch(StoreConnection used, CompletableFuture<Reply> opened) {
        return opened.handle((reply, failure) -> {
            if (failure == null) {
                opened(reply);
                return heard.position().epoch();
            }
            if (used == connection) {
                lost(failure);
            }
            throw Outages.unavailable();
        });
    }

    /** Takes in the reply of {@code open.lua}. */
    private void opened(Reply reply) {
        LogPosition before = heard.positionIfAny();
        heard.opened(reply);
        LogPosition position = heard.position();
        memory.measured(reply.get(3).number(), reply.get(4).number());

        boolean changed = before != null && !before.epoch().equals(position.epoch());
        if (up && !changed) {
            return;
        }
        up = true;
        faults.outageEnded(place.partition(), address());
        if (changed) {
            epochChanges.increment();
            log.info(
                    "Epoch {} has begun{}",
                    position.epoch().text(),
                    place.count() == 1 ? "" : " in partition " + place.partition());
        }
        listener.up(position.epoch());
        firstUp.complete(true);
        firstAttempt.complete(true);
    }

    void lost(Throwable cause) {
        String unfitness = Outages.unfitness(cause);
        if (heard.positionIfAny() == null && unfitness != null) {
            var unfit = new UnfitRedisException(unfitness);
            if (!firstAttempt.completeExceptionally(unfit)) {
                exiting = true;
                exit.accept(unfit);
            }
        } else if (isRunning()) {
            faults.outageBegan(place.partition(), address(), cause);
            firstAttempt.complete(false);
        }
        disconnect();
    }

    private void disconnect() {
        StoreConnection closing = connection;
        connection = null;
        master = null;
        masterWatch.dispose();
        if (up) {
            up = false;
            listener.down();
        }
        if (closing != null) {
            closing.close();
        }
    }

    private String address() {
        return master == null ? topology.address() : master.address();
    }
}
