package dev.shardwire.naming.sync;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.naming.sync.WatchGroups.Group;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Everybody who follows the registry on this replica, grouped by what they watch: a change is encoded once a group. */
public final class Watchers {
    /** A larger delta is paced for each watcher instead of being queued for all. */
    private static final long MAX_SHARED_BYTES = 2 << 20;

    final WatchGroups groups;
    final Executor thread;
    private final Settings settings;
    private final BooleanSupplier stale;
    private final Observer observer;
    private final Set<Watcher> all = new LinkedHashSet<>();
    private @Nullable Registry registry;
    private Cursor published = new Cursor("", 0);

    /**
     * @param partBytes a part of a sync ends with the entry that passes it
     * @param syncs holds the catch-ups that are being read
     * @param watches holds the names of the watched services
     */
    public record Settings(long graceMs, int partBytes, Pool syncs, Pool watches) {}

    /** For meters. */
    public interface Observer {
        /** A catch-up was made for a single client. */
        default void onSync(Sync.Mode mode) {}

        /** Runs the delivery of one batch of changes to everybody who watches. */
        default void timeDelivery(Runnable delivery) {
            delivery.run();
        }
    }

    public Watchers(Settings settings, Executor thread, BooleanSupplier stale, Observer observer) {
        this.settings = settings;
        this.groups = new WatchGroups(settings.watches());
        this.thread = thread;
        this.stale = stale;
        this.observer = observer;
    }

    public Watcher watcher(Outlet outlet, Object caller) {
        return new Watcher(this, outlet, caller, new Reservation(settings.syncs(), caller));
    }

    /**
     * Completes with true when a watched service changes or the replica has other news. A reader that gives up completes
     * it with false. Throws a {@link Refusal} if there is no room for the watch.
     */
    @SuppressWarnings("CollectionUndefinedEquality") // Each future is meant to equal only itself.
    public CompletableFuture<Boolean> nextNews(Watch watch, Object caller) {
        Group group = groups.join(watch, caller);
        CompletableFuture<Boolean> news = new CompletableFuture<>();
        group.polls.add(news);
        news.thenRun(() -> {
            group.polls.remove(news);
            groups.leave(group);
        });
        return news;
    }

    public SyncFrames framesOf(Catchup catchup) {
        observer.onSync(catchup.mode());
        return encode(catchup);
    }

    public void onLoaded(Registry loaded) {
        registry = loaded;
        resyncAll();
    }

    public void onStaleChanged() {
        if (stale.getAsBoolean()) {
            all.forEach(Watcher::onStale);
            groups.all().forEach(Watchers::wakePolls);
        } else {
            resyncAll();
        }
    }

    /** Sends on what the registry has applied since the last call. */
    public void publish() {
        Registry current = requireNonNull(registry);
        Cursor from = published;
        if (from.revision() == current.revision()) {
            return;
        }
        if (!current.remembersSince(from.revision(), Room.ALL)) {
            resyncAll();
            return;
        }
        published = current.cursor();
        if (groups.watchAnything()) {
            observer.timeDelivery(
                    () -> groups.deltasSince(from, current).forEach((group, delta) -> deliver(group, delta, from)));
        }
    }

    /** Null if this replica may be behind the cursor and cannot find out, since a view must never go back. */
    @Nullable
    Catchup catchupSince(@Nullable Cursor cursor, Watch watch) {
        if (registry == null || (stale.getAsBoolean() && cursor != null && !registry.hasReached(cursor))) {
            return null;
        }
        return Catchup.since(cursor, registry, watch);
    }

    boolean isLatest(SyncFrames frames) {
        return frames.cursor().equals(published) && frames.isStale() == stale.getAsBoolean();
    }

    void remember(Watcher watcher) {
        all.add(watcher);
    }

    void forget(Watcher watcher) {
        all.remove(watcher);
    }

    boolean fitsOnePart(Catchup catchup) {
        return encode(catchup).isNextTheLast();
    }

    private SyncFrames encode(Catchup catchup) {
        return new SyncFrames(catchup, settings.graceMs(), stale.getAsBoolean(), settings.partBytes());
    }

    private void deliver(Group group, Catchup delta, Cursor from) {
        List<Watcher> live = List.copyOf(group.live);
        if (SyncFrames.weigh(delta) > MAX_SHARED_BYTES) {
            live.forEach(watcher -> watcher.resync(from));
        } else if (!live.isEmpty()) {
            SyncFrames frames = encode(delta);
            List<byte[]> parts = new ArrayList<>();
            while (frames.hasNext()) {
                parts.add(frames.next());
            }
            live.forEach(watcher -> watcher.deliver(parts, from));
        }
        wakePolls(group);
    }

    private void resyncAll() {
        Cursor from = published;
        published = requireNonNull(registry).cursor();
        List.copyOf(all).forEach(watcher -> watcher.resync(from));
        groups.all().forEach(Watchers::wakePolls);
    }

    private static void wakePolls(Group group) {
        List.copyOf(group.polls).forEach(news -> news.complete(true));
    }
}
