package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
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
import org.springframework.context.SmartLifecycle;

/**
 * A service's way to Redis: runs its scripts in order, each only if the epoch is still the one that this replica
 * knows. Any thread may call it. If Redis fails, a call ends in a 503 {@link Refusal} within two seconds and is never
 * repeated; the script may have run all the same.
 */
public final class Store implements SmartLifecycle {
    /** Called on the state loop. */
    public interface Listener {
        /** Redis can be used: for the first time, after an outage, or under a new epoch. */
        void up(Epoch epoch);

        default void down() {}
    }

    /** After Spring's connection factory and before the web server; the other way round when stopping. */
    static final int PHASE = 1;

    static final Duration STARTUP_WAIT = Duration.ofSeconds(5);

    private static final Logger log = LoggerFactory.getLogger(Store.class);
    private static final Duration HEARTBEAT = Duration.ofMillis(250);
    private static final long MAX_PENDING_BYTES = 32 << 20;

    private final StateLoop loop;
    private final Dialer dialer;
    private final Keyspace keyspace;
    private final Script opening;
    private final List<String> scriptKeys;
    private final Outages outages;
    private final Counter epochChanges;
    private final Consumer<UnfitRedisException> exit;
    private final List<Listener> listeners = new ArrayList<>();
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();

    private volatile @Nullable Future<?> heartbeat;
    private volatile boolean up;
    private volatile @Nullable Position latest;
    private @Nullable Link link;
    private boolean dialing;
    private boolean checking;

    /** {@code exit} ends the process, for a Redis that comes up after the service and proves unfit. */
    Store(StateLoop loop, Dialer dialer, Keyspace keyspace, MeterRegistry meters, Consumer<UnfitRedisException> exit) {
        this.loop = loop;
        this.dialer = dialer;
        this.keyspace = keyspace;
        this.exit = exit;
        opening = Script.opening(keyspace);
        scriptKeys = List.of(keyspace.key("meta"), keyspace.formatKey());
        outages = new Outages(dialer.address());
        epochChanges = Counter.builder("shardwire.epoch.changes")
                .description("New epochs that this replica has seen since its first")
                .register(meters);
        Gauge.builder("shardwire.redis.up", () -> up ? 1 : 0)
                .description("1 while this replica can use Redis")
                .register(meters);
    }

    /** Whether a full Redis turned the script away. Unlike after other failures, it has then certainly not run. */
    public static boolean isFull(Refusal refusal) {
        return refusal.detail().equals(Outages.FULL);
    }

    public boolean isUp() {
        return up;
    }

    /**
     * The latest epoch that this replica knows, also during an outage.
     *
     * @throws Refusal if Redis has never answered
     */
    public Epoch epoch() {
        return latest().epoch();
    }

    /** A listener that is added while Redis is up is told so. */
    public void listen(Listener listener) {
        loop.execute(() -> {
            listeners.add(listener);
            if (up) {
                listener.up(epoch());
            }
        });
    }

    /** @param arguments byte arrays, which must not change afterwards, or strings and numbers */
    public CompletableFuture<Result> run(Script script, List<?> arguments) {
        return loop.submit(() -> {
            if (!up || link == null) {
                return CompletableFuture.failedFuture(Outages.unavailable());
            }
            if (link.pendingBytes() > MAX_PENDING_BYTES) {
                return CompletableFuture.failedFuture(
                        Refusal.unavailable("Too many requests are waiting for Redis. Try again shortly."));
            }
            List<byte[]> values = encode(arguments);
            var result = new CompletableFuture<Result>();
            link.eval(script, scriptKeys, values).whenComplete((reply, failure) -> {
                if (failure != null) {
                    result.completeExceptionally(refusal(script, failure));
                    return;
                }
                Result done = Result.of(reply, values);
                latest = done.position();
                outages.succeeded(script);
                result.complete(done);
            });
            return result;
        });
    }

    /** Ends the given epoch, unless it has ended already, so that concurrent callers all get the same new one. */
    public CompletableFuture<Epoch> newEpoch(Epoch replacing) {
        return loop.submit(() ->
                link == null ? CompletableFuture.failedFuture(Outages.unavailable()) : open(link, replacing.text()));
    }

    /** The end of the log, as of Redis's last reply. */
    Position latest() {
        Position known = latest;
        if (known == null) {
            throw Outages.unavailable();
        }
        return known;
    }

    StateLoop loop() {
        return loop;
    }

    Doorbell doorbell(Runnable onRing) {
        return new Doorbell(dialer, keyspace.key("log-index"), onRing);
    }

    /** Waits for the first attempt only: an unfit Redis fails the start, and an absent one does not. */
    @Override
    public void start() {
        heartbeat = loop.every(HEARTBEAT, this::check);
        loop.execute(this::check);
        Throwable unfit = firstAttempt
                .completeOnTimeout(false, STARTUP_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .handle((reached, failure) -> failure)
                .join();
        if (unfit instanceof UnfitRedisException refusal) {
            stop();
            throw refusal;
        }
    }

    @Override
    public void stop() {
        Future<?> running = heartbeat;
        heartbeat = null;
        if (running != null) {
            running.cancel(false);
            loop.eventLoop().submit(this::hangUp).awaitUninterruptibly(1, TimeUnit.SECONDS);
        }
    }

    @Override
    public boolean isRunning() {
        return heartbeat != null;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    /** Finds a dead connection and a lost history, also while the service is idle. */
    private void check() {
        if (!isRunning() || dialing || checking) {
            return;
        }
        if (link == null) {
            dialing = true;
            dialer.dial(this::connected, this::lost);
        } else {
            checking = true;
            open(link, "").whenComplete((epoch, failure) -> checking = false);
        }
    }

    private void connected(Link opened) {
        dialing = false;
        link = opened;
        if (isRunning()) {
            check();
        } else {
            hangUp();
        }
    }

    private CompletableFuture<Epoch> open(Link via, String epochToEnd) {
        String random = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        return via.eval(opening, scriptKeys, encode(List.of(keyspace.formatVersion(), random, epochToEnd)))
                .handle((reply, failure) -> {
                    if (failure == null) {
                        opened(new Position(
                                new Epoch(reply.get(0).text()), reply.get(1).number()));
                        return epoch();
                    }
                    if (via == link) {
                        lost(failure);
                    }
                    throw Outages.unavailable();
                });
    }

    private void opened(Position position) {
        Position before = latest;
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
        tell(listener -> listener.up(position.epoch()));
        firstAttempt.complete(true);
    }

    private void lost(Throwable cause) {
        dialing = false;
        if (latest == null && Outages.errorCode(cause).equals("UNFIT")) {
            var unfit = new UnfitRedisException(Outages.reason(cause).substring("UNFIT ".length()));
            if (!firstAttempt.completeExceptionally(unfit)) {
                // Stays "dialing" for good: the process is ending, and one message is enough.
                dialing = true;
                exit.accept(unfit);
            }
        } else if (isRunning()) {
            outages.began(cause);
            firstAttempt.complete(false);
        }
        hangUp();
    }

    private void hangUp() {
        Link closing = link;
        link = null;
        if (up) {
            up = false;
            tell(Listener::down);
        }
        if (closing != null) {
            closing.close();
        }
    }

    private void tell(Consumer<Listener> news) {
        for (Listener listener : listeners) {
            try {
                news.accept(listener);
            } catch (RuntimeException e) {
                log.error("A listener to Redis failed", e);
            }
        }
    }

    private Refusal refusal(Script script, Throwable failure) {
        return switch (Outages.errorCode(failure)) {
            case "" -> Outages.unavailable();
            case "OOM" -> outages.full();
            case "EPOCH" -> {
                check();
                yield Refusal.unavailable("A new epoch is beginning. Try again.");
            }
            case "READONLY", "LOADING", "MASTERDOWN", "BUSY", "MISCONF", "NOREPLICAS", "UNFIT" -> {
                lost(failure);
                yield Outages.unavailable();
            }
            default -> outages.failed(script, failure);
        };
    }

    /** Adds the two arguments that the prelude takes off again. */
    private List<byte[]> encode(List<?> arguments) {
        List<byte[]> values = new ArrayList<>(arguments.size() + 2);
        for (Object argument : arguments) {
            values.add(
                    argument instanceof byte[] bytes
                            ? bytes
                            : argument.toString().getBytes(UTF_8));
        }
        Position known = latest;
        values.add((known == null ? "" : known.epoch().text()).getBytes(UTF_8));
        values.add(Long.toString(known == null ? 0 : known.sequence()).getBytes(UTF_8));
        return values;
    }
}
