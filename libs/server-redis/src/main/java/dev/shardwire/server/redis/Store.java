package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way to one partition in Redis: runs its scripts in order, each only if the epoch is still the one that this replica
 * knows. Any thread may call it. If Redis fails, a call ends in a 503 {@link Refusal} within two seconds and is never
 * repeated; the script may have run all the same. All its keys are in one hash slot.
 */
public final class Store {
    private static final Logger log = LoggerFactory.getLogger(Store.class);
    private static final int CALL_OVERHEAD_BYTES = 512;

    /** One instance serves every call, as a refusal has no stack trace and never changes. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static final Refusal FULL = Refusal.unavailable("Redis is full. Try again later, or raise its maxmemory.");

    /** Owns a lease, so that a flood of one kind of call, or a partition that hangs, leaves room for the others. */
    private record CallKind(Store store, Script script) {}

    private final StateLoop loop;
    private final Place place;
    private final FaultLog faults;
    private final Pool pending;
    private final LastHeard heard;
    private final ConnectionKeeper keeper;
    private final Timer commits;
    private final RedisClock clock = new RedisClock();
    private final Set<Script> failingScripts = new HashSet<>();

    /**
     * @param pending for the calls that Redis has not answered
     * @param exit ends the process, for a Redis that comes up after the service and proves unfit
     */
    Store(
            StateLoop loop,
            Topology topology,
            Place place,
            FaultLog faults,
            Pool pending,
            MeterRegistry meters,
            Consumer<UnfitRedisException> exit) {
        this.loop = loop;
        this.place = place;
        this.faults = faults;
        this.pending = pending;
        commits = Timer.builder("shardwire.commits")
                .description("Time from sending a batch of writes to Redis until its reply or failure")
                .register(meters);
        heard = new LastHeard(place);
        keeper = new ConnectionKeeper(loop, topology, place, heard, faults, meters, exit);
    }

    /** Whether a full Redis turned the script away. Unlike after other failures, it has then certainly not run. */
    public static boolean isFull(Refusal refusal) {
        return FULL.equals(refusal);
    }

    public boolean isUp() {
        return keeper.isUp();
    }

    /** How much of a {@linkplain Keyspace#withUsage limit} this partition had used at its last heartbeat. */
    public long used(String name) {
        return heard.used(name);
    }

    /**
     * The latest epoch that this replica knows, also during an outage.
     *
     * @throws Refusal if Redis has never answered
     */
    public Epoch epoch() {
        return heard.position().epoch();
    }

    /** Redis's time since 1970, or this machine's until a script has run. */
    public long nowMicros() {
        return clock.nowMicros();
    }

    /** @param arguments byte arrays, which must not change afterwards, a {@link Payload}, or strings and numbers */
    public CompletableFuture<Result> run(Script script, List<?> arguments) {
        return loop.submit(() -> {
            StoreConnection connection = keeper.usableConnection();
            if (connection == null) {
                return CompletableFuture.failedFuture(unavailable());
            }
            List<byte[]> values = heard.encode(arguments);
            Lease lease = pending.tryLease(new CallKind(this, script), bytesOf(values));
            if (lease == null) {
                return CompletableFuture.failedFuture(
                        Refusal.unavailable("Too many requests are waiting for Redis. Try again shortly."));
            }
            var result = new CompletableFuture<Result>();
            long sentAtMicros = RedisClock.localMicros();
            connection
                    .eval(script, keeper.scriptKeys(), staged(connection, script, arguments, values))
                    .whenComplete((reply, failure) -> {
                        lease.release();
                        if (script.isCommit()) {
                            commits.record(RedisClock.localMicros() - sentAtMicros, TimeUnit.MICROSECONDS);
                        }
                        if (failure != null) {
                            result.completeExceptionally(refusal(script, failure));
                            return;
                        }
                        Result done = Result.of(reply, values);
                        clock.correct(sentAtMicros, done.millis());
                        heard.reached(done.position(), reply.get(5).number());
                        failingScripts.remove(script);
                        result.complete(done);
                    });
            return result;
        });
    }

    /** Ends the given epoch, unless it has ended already, so that concurrent callers all get the same new one. */
    public CompletableFuture<Epoch> newEpoch(Epoch replacing) {
        return loop.submit(() -> keeper.endEpoch(replacing));
    }

    /**
     * Call it on the state loop while Redis is up, and close the result when Redis goes away or the epoch ends. The
     * channels are named by the epoch, since Redis's databases all have the same ones.
     */
    public PubSub openChannels(PubSub.Listener listener) {
        return new PubSub(
                loop, keeper.master(), place.tag().key(epoch().text() + ':'), listener, faults::channelsFailed);
    }

    Refusal unavailable() {
        return place.count() == 1
                ? Outages.unavailable()
                : Refusal.unavailable(
                        "Partition " + place.partition() + " in Redis is not available. Try again shortly.");
    }

    LastHeard heard() {
        return heard;
    }

    ConnectionKeeper keeper() {
        return keeper;
    }

    boolean isAtMaxMemory() {
        return keeper.memory().isFull();
    }

    StateLoop loop() {
        return loop;
    }

    LogWatcher logWatcher(Runnable onWaitEnded) {
        return new LogWatcher(keeper, loop, place.tag().key("log-index"), onWaitEnded);
    }

    /** Sends a large payload ahead, and returns the values with its key's name in its place and as the prelude's first. */
    private List<byte[]> staged(StoreConnection connection, Script script, List<?> arguments, List<byte[]> values) {
        int index = Payload.toStage(script, arguments);
        if (index < 0) {
            return values;
        }
        byte[] key = place.tag().key("staged:" + UUID.randomUUID()).getBytes(UTF_8);
        connection.stage(key, values.get(index));
        List<byte[]> named = new ArrayList<>(values);
        named.set(index, key);
        named.set(arguments.size(), key);
        return named;
    }

    private static long bytesOf(List<byte[]> values) {
        long bytes = CALL_OVERHEAD_BYTES;
        for (byte[] value : values) {
            bytes += value.length;
        }
        return bytes;
    }

    private Refusal refusal(Script script, Throwable failure) {
        if (Outages.isOutage(failure)) {
            keeper.lost(failure);
            return unavailable();
        }
        return switch (Outages.errorCode(failure)) {
            case "" -> unavailable();
            case "OOM" -> {
                keeper.memory().foundFull();
                yield FULL;
            }
            case "EPOCH" -> {
                keeper.check();
                yield Refusal.unavailable("A new epoch is beginning. Try again.");
            }
            default -> {
                if (failingScripts.add(script)) {
                    log.error("Redis could not run {}: {}", script, Outages.reason(failure));
                }
                yield Refusal.unavailable("Redis could not carry out the request. The service's log has the reason.");
            }
        };
    }
}
