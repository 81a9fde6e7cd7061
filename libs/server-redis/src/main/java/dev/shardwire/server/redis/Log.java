package dev.shardwire.server.redis;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A partition's log: numbered entries that scripts append and that every replica applies in the same order.
 * Any thread may call it; while the replica is not live, calls fail with a 503 {@link Refusal}.
 */
public final class Log {
    /** The state that the log keeps current. It starts out stale, and is called on the state loop. */
    public interface Listener {
        /**
         * Replaces the state with what Redis holds, read through the {@link Store}: at the start, in a new epoch, and
         * when entries were trimmed before this replica had them. If it fails, it is called again.
         *
         * @return the {@link Result#position} of the read, after which entries follow. Of a read in pages, that of
         *     the first page; entries that later pages already reflect are then delivered too
         */
        CompletableFuture<LogPosition> load();

        /** The next entry. Entries also arrive before {@link #live}, while the replica catches up. */
        void entry(LogEntry entry);

        /**
         * While it does not, it is given only the entries that their scripts marked with {@code changes_state}, and its
         * own. It hears of them at the next heartbeat or catch-up, and the other entries cost it nothing.
         */
        default boolean needsEveryEntry() {
            return true;
        }

        /** The entries up to this one have been passed over. */
        default void skipped(long sequence) {}

        /** The state may be falling behind: Redis is away, or a load is about to begin. */
        void stale();

        /** The state has caught up. */
        void live();
    }

    private record Read(long after, int maxBytes, CompletableFuture<LogPage> page) {}

    private static final Script NOTHING = Script.reading();
    /** A crowd that resumes at once must not queue so many pages that writes time out behind them. */
    private static final int CONCURRENT_READS = 4;

    private final Store store;
    private final StateLoop loop;
    private final LogTrimmer trimmer;
    private final CompletableFuture<Boolean> firstLive = new CompletableFuture<>();
    private final Batcher<CompletableFuture<LogPosition>> catchUps;
    private final Batcher<Read> reads;
    private volatile @Nullable LogFollower follower;
    private volatile List<Future<?>> timers = List.of();

    Log(Store store, LogTrimmer trimmer) {
        this.store = store;
        loop = store.loop();
        this.trimmer = trimmer;
        // A round trip already under way may predate the caller's write, so callers share the next one.
        catchUps = new Batcher<>(loop, Integer.MAX_VALUE, Integer.MAX_VALUE, caller -> 0, this::catchUpAll);
        reads = new Batcher<>(loop, CONCURRENT_READS, Integer.MAX_VALUE, read -> 0, this::readAll);
    }

    /** Sets the one listener. If that is done before the application starts, the start waits for its first load. */
    public void follow(Listener listener) {
        if (follower != null) {
            throw new IllegalStateException("The log already has a listener");
        }
        var created = new LogFollower(store, listener, trimmer, firstLive);
        follower = created;
        loop.execute(() -> store.keeper().listen(created));
    }

    public boolean isLive() {
        LogFollower current = follower;
        return current != null && current.isLive();
    }

    /**
     * The last entry applied; within {@link Listener#entry}, that entry.
     *
     * @throws Refusal before the first load
     */
    public LogPosition position() {
        return follower().position();
    }

    /** Runs the script, and completes once this replica has applied its entries and all before them. */
    public CompletableFuture<Result> write(Script script, List<?> arguments) {
        return loop.submit(() -> follower().runAndApply(script, arguments));
    }

    /** Completes once this replica has applied all that Redis held at the call. */
    public CompletableFuture<LogPosition> catchUp() {
        return loop.submit(() -> {
            var caller = new CompletableFuture<LogPosition>();
            catchUps.add(caller);
            return caller;
        });
    }

    /**
     * Reads entries that this replica has applied, also those of earlier epochs. A page stays within {@code maxBytes},
     * unless its only entry is larger.
     */
    public CompletableFuture<LogPage> read(long afterSequence, int maxBytes) {
        return loop.submit(() -> {
            var read = new Read(afterSequence, maxBytes, new CompletableFuture<>());
            reads.add(read);
            return read.page();
        });
    }

    /** Completes once the listener is live, or at once if there is none to wait for. */
    CompletableFuture<?> start() {
        timers = List.of(
                loop.every(Duration.ofMillis(100), this::tick), loop.every(Duration.ofSeconds(1), trimmer::trim));
        return follower != null && store.isUp() ? firstLive : CompletableFuture.completedFuture(false);
    }

    void stop() {
        timers.forEach(timer -> timer.cancel(false));
        timers = List.of();
    }

    long lag() {
        LogFollower current = follower;
        return current == null ? 0 : current.lag();
    }

    private CompletableFuture<?> catchUpAll(List<CompletableFuture<LogPosition>> callers) {
        CompletableFuture<LogPosition> caughtUp = write(NOTHING, List.of()).thenApply(Result::position);
        for (var caller : callers) {
            Futures.relay(caughtUp, caller);
        }
        return caughtUp;
    }

    private CompletableFuture<?> readAll(List<Read> batch) {
        return CompletableFuture.allOf(batch.stream()
                .map(read -> Futures.relay(readNow(read), read.page()))
                .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<LogPage> readNow(Read read) {
        if (!isLive()) {
            return CompletableFuture.failedFuture(LogFollower.notLive());
        }
        long last = position().sequence();
        return read.after() >= last
                ? CompletableFuture.completedFuture(new LogPage(List.of(), false, read.after()))
                : follower().read(read.after(), last, read.maxBytes());
    }

    private void tick() {
        LogFollower current = follower;
        if (current != null) {
            current.tick();
        }
    }

    private LogFollower follower() {
        LogFollower current = follower;
        if (current == null) {
            throw LogFollower.notLive();
        }
        return current;
    }
}
