package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a listener at the end of the log: each entry once and in order, or else a fresh load. Runs on the loop. */
final class LogFollower implements ConnectionKeeper.Listener {
    private static final Logger log = LoggerFactory.getLogger(Log.class);
    private static final Script READ = Script.reading(Script.HOME + "read.lua");
    private static final Script CHANGES = Script.reading(Script.HOME + "changes.lua");
    private static final int FETCH_BYTES = 1 << 20;
    private static final int MAX_WAIT_TICKS = 15;

    private record Waiter(long sequence, long sinceTick, CompletableFuture<LogPosition> done) {}

    private final Store store;
    private final Log.Listener listener;
    private final LogTrimmer trimmer;
    private final LogWatcher watcher;
    private final CompletableFuture<Boolean> firstLive;
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    /** This replica's own entries, held until those that others wrote before them are fetched. */
    private final Deque<LogEntry> own = new ArrayDeque<>();

    private volatile @Nullable LogPosition applied;
    private volatile boolean live;
    private boolean mustLoad = true;
    private boolean busy;
    private boolean loadFailureLogged;
    private long liveAtSequence;
    private int writesInFlight;
    private long ticks;

    LogFollower(Store store, Log.Listener listener, LogTrimmer trimmer, CompletableFuture<Boolean> firstLive) {
        this.store = store;
        this.listener = listener;
        this.trimmer = trimmer;
        this.firstLive = firstLive;
        watcher = store.logWatcher(this::advanceUnlessWriting);
    }

    static Refusal notLive() {
        return Refusal.unavailable("This replica is not up to date with Redis. Try again shortly.");
    }

    boolean isLive() {
        return live;
    }

    LogPosition position() {
        LogPosition position = applied;
        if (position == null) {
            throw notLive();
        }
        return position;
    }

    long lag() {
        LogPosition position = applied;
        return position == null ? 0 : Math.max(0, store.heard().position().sequence() - position.sequence());
    }

    @Override
    public void up(Epoch epoch) {
        LogPosition position = applied;
        if (position == null || !position.epoch().equals(epoch)) {
            startOver();
        }
        liveAtSequence = store.heard().position().sequence();
        watcher.open();
        advance();
    }

    @Override
    public void down() {
        watcher.close();
        goStale();
    }

    /** Retries what failed, and picks up what only the store's heartbeat has heard of. */
    void tick() {
        ticks++;
        while (!waiters.isEmpty() && ticks - waiters.element().sinceTick() > MAX_WAIT_TICKS) {
            waiters.remove().done().completeExceptionally(notLive());
        }
        if (store.isUp()) {
            watcher.open();
            advance();
        }
    }

    /** Runs a script, and completes once the log is applied up to where the script left it. */
    CompletableFuture<Result> runAndApply(Script script, List<?> arguments) {
        if (!live) {
            return CompletableFuture.failedFuture(store.isUp() ? notLive() : store.unavailable());
        }
        long sinceTick = ticks;
        var reached = new CompletableFuture<LogPosition>();
        CompletableFuture<Result> running = store.run(script, arguments);
        writesInFlight++;
        running.whenComplete((result, failure) -> {
            writesInFlight--;
            if (failure != null || !live) {
                reached.completeExceptionally(failure != null ? failure : notLive());
                return;
            }
            own.addAll(result.appended());
            waiters.add(new Waiter(result.position().sequence(), sinceTick, reached));
            advance();
        });
        return reached.thenCompose(position -> running);
    }

    CompletableFuture<LogPage> read(long after, long last, int maxBytes) {
        return store.run(READ, List.of(after + 1, last, maxBytes))
                .thenApply(done -> LogPage.of(done.reply(), after, last));
    }

    /** The entry that the watcher heard of may be our own, and then its script's reply will bring it. */
    private void advanceUnlessWriting() {
        if (writesInFlight == 0) {
            advance();
        }
    }

    private void advance() {
        if (busy || !store.isUp()) {
            return;
        }
        if (mustLoad) {
            load();
            return;
        }
        // The listener and the waiters may call back into the log.
        busy = true;
        skipIfUnchanged();
        while (!own.isEmpty() && own.element().sequence() <= position().sequence() + 1) {
            apply(own.remove());
            skipIfUnchanged();
        }
        releaseWaiters();
        if (!live && !mustLoad && position().sequence() >= liveAtSequence) {
            live = true;
            guarded(listener::live);
            firstLive.complete(true);
        }
        busy = false;
        if (!mustLoad) {
            fetchOrWait();
        }
    }

    private void fetchOrWait() {
        long from = position().sequence();
        if (from < Math.max(store.heard().position().sequence(), watcher.heard())) {
            fetch(from, own.isEmpty() ? Long.MAX_VALUE : own.element().sequence() - 1);
        } else if (writesInFlight == 0 && listener.needsEveryEntry()) {
            watcher.awaitEntryAfter(from);
        }
    }

    private void fetch(long after, long last) {
        busy = true;
        CompletableFuture<LogPage> fetching = listener.needsEveryEntry()
                ? read(after, last, FETCH_BYTES)
                : store.run(CHANGES, List.of(after, last, FETCH_BYTES))
                        .thenApply(done -> LogPage.ofChanges(done.reply()));
        fetching.whenComplete((page, failure) -> {
            if (failure == null && !mustLoad) {
                take(page);
            }
            busy = false;
            if (failure == null || mustLoad) {
                advance();
            }
        });
    }

    private void take(LogPage page) {
        if (page.missed()) {
            log.warn(
                    "The log no longer has all entries after {}; loading the state afresh",
                    position().sequence());
            startOver();
            return;
        }
        for (LogEntry entry : page.entries()) {
            if (!skipTo(entry.sequence() - 1)) {
                return;
            }
            apply(entry);
        }
        skipTo(page.next());
    }

    /** Saves the read, up to this replica's next own entry or else the end of the log. */
    private void skipIfUnchanged() {
        if (store.heard().lastChange() <= position().sequence()) {
            skipTo(
                    own.isEmpty()
                            ? store.heard().position().sequence()
                            : own.element().sequence() - 1);
        }
    }

    /** False if the listener needs the entries up to this one, which any entry or waiter may have brought about. */
    private boolean skipTo(long sequence) {
        if (sequence <= position().sequence()) {
            return true;
        }
        if (mustLoad || listener.needsEveryEntry()) {
            return false;
        }
        applied = new LogPosition(position().epoch(), sequence);
        guarded(() -> listener.skipped(sequence));
        releaseWaiters();
        return true;
    }

    private void apply(LogEntry entry) {
        if (mustLoad || entry.sequence() <= position().sequence()) {
            return;
        }
        applied = new LogPosition(entry.epoch(), entry.sequence());
        guarded(() -> listener.entry(entry));
        trimmer.grewBy(entry.payload().length);
        releaseWaiters();
    }

    private void releaseWaiters() {
        while (!waiters.isEmpty() && waiters.element().sequence() <= position().sequence()) {
            waiters.remove().done().complete(position());
        }
    }

    private void load() {
        busy = true;
        Epoch epoch = store.epoch();
        store.loop()
                .submit(listener::load)
                .whenCompleteAsync((position, failure) -> loaded(epoch, position, failure), store.loop());
    }

    private void loaded(Epoch startedIn, LogPosition position, @Nullable Throwable failure) {
        busy = false;
        if (failure == null && position.epoch().equals(store.epoch())) {
            applied = position;
            liveAtSequence = store.heard().position().sequence();
            mustLoad = false;
            loadFailureLogged = false;
            advance();
        } else if (!startedIn.equals(store.epoch())) {
            advance();
        } else if (failure != null && !loadFailureLogged && !(failure instanceof Refusal)) {
            loadFailureLogged = true;
            log.error("Could not load the state from Redis; trying again", failure);
        }
    }

    /** A listener that threw may have changed half of its state. */
    private void guarded(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            log.error("Could not follow the log at {}; loading the state afresh", applied, e);
            startOver();
        }
    }

    private void startOver() {
        mustLoad = true;
        // The watcher may be waiting for an entry number that the new history will not reach for a long time.
        watcher.close();
        goStale();
    }

    private void goStale() {
        own.clear();
        if (live) {
            live = false;
            guarded(listener::stale);
        }
        while (!waiters.isEmpty()) {
            waiters.remove().done().completeExceptionally(notLive());
        }
    }
}
