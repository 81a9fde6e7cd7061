package dev.shardwire.naming.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.registry.Registry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Everybody who follows the registry on this replica, grouped by what they watch: a change is encoded once a group. */
public final class Watchers {
    /** A larger delta is paced for each watcher instead of being queued for all. */
    private static final long MAX_SHARED_BYTES = 2 << 20;

    private final long graceMs;
    private final BooleanSupplier stale;
    private final Consumer<Sync.Mode> onSync;
    private final Turns turns = new Turns();
    private final Set<Watcher> all = new LinkedHashSet<>();
    private final Map<Watch, Group> groups = new LinkedHashMap<>();
    private final Map<String, Set<Group>> groupsNaming = new HashMap<>();
    private @Nullable Registry registry;
    private Cursor published = new Cursor("", 0);

    private static final class Group {
        final Set<Watcher> live = new LinkedHashSet<>();
        final Set<Runnable> polls = new LinkedHashSet<>();
    }

    /** @param onSync hears of each catch-up that is made for a single client */
    public Watchers(long graceMs, BooleanSupplier stale, Consumer<Sync.Mode> onSync) {
        this.graceMs = graceMs;
        this.stale = stale;
        this.onSync = onSync;
    }

    public Watcher watcher(Outlet outlet) {
        return new Watcher(this, turns, outlet);
    }

    /**
     * Calls back once, when a watched service changes or the replica has other news.
     *
     * @return cancels the wait
     */
    public Runnable awaitNews(Watch watch, Runnable callback) {
        groupOf(watch).polls.add(callback);
        return () -> leave(watch, group -> group.polls.remove(callback));
    }

    public SyncFrames framesOf(Catchup catchup) {
        onSync.accept(catchup.mode());
        return new SyncFrames(catchup, graceMs, stale.getAsBoolean());
    }

    public void onLoaded(Registry loaded) {
        registry = loaded;
        resyncAll();
    }

    public void onStaleChanged() {
        if (stale.getAsBoolean()) {
            all.forEach(Watcher::onStale);
            List.copyOf(groups.values()).forEach(Watchers::wakePolls);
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
        if (!current.remembersSince(from.revision())) {
            resyncAll();
            return;
        }
        published = current.cursor();
        if (!groupsNaming.isEmpty() || groups.containsKey(Watch.DEFAULT)) {
            deltasSince(from, current).forEach((group, delta) -> deliver(group, delta, from));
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

    void joinGroup(Watcher watcher, Watch watch) {
        groupOf(watch).live.add(watcher);
    }

    void leaveGroup(Watcher watcher, Watch watch) {
        leave(watch, group -> group.live.remove(watcher));
    }

    private Map<Group, Catchup> deltasSince(Cursor from, Registry current) {
        Map<Group, Catchup> deltas = new LinkedHashMap<>();
        Function<Group, Catchup> empty = group -> Catchup.emptyDelta(current);
        Group everything = groups.get(Watch.DEFAULT);
        for (InstanceId id : current.changedSince(from.revision())) {
            for (Group group : groupsNaming.getOrDefault(id.service(), Set.of())) {
                deltas.computeIfAbsent(group, empty).add(id, current);
            }
            if (everything != null && Watch.DEFAULT.covers(id.service())) {
                deltas.computeIfAbsent(everything, empty).add(id, current);
            }
        }
        return deltas;
    }

    private void deliver(Group group, Catchup delta, Cursor from) {
        List<Watcher> live = List.copyOf(group.live);
        if (SyncFrames.weigh(delta) > MAX_SHARED_BYTES) {
            live.forEach(watcher -> watcher.resync(from));
        } else if (!live.isEmpty()) {
            SyncFrames frames = new SyncFrames(delta, graceMs, stale.getAsBoolean());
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
        List.copyOf(groups.values()).forEach(Watchers::wakePolls);
    }

    /** A woken poll cancels its wait, which also drops a group that is left empty. */
    private static void wakePolls(Group group) {
        List<Runnable> woken = List.copyOf(group.polls);
        group.polls.clear();
        woken.forEach(Runnable::run);
    }

    private Group groupOf(Watch watch) {
        return groups.computeIfAbsent(watch, absent -> {
            Group group = new Group();
            for (String service : requireNonNullElse(watch.named(), Set.<String>of())) {
                groupsNaming
                        .computeIfAbsent(service, name -> new LinkedHashSet<>())
                        .add(group);
            }
            return group;
        });
    }

    private void leave(Watch watch, Consumer<Group> removal) {
        Group group = groups.get(watch);
        if (group == null) {
            return;
        }
        removal.accept(group);
        if (group.live.isEmpty() && group.polls.isEmpty()) {
            groups.remove(watch);
            for (String service : requireNonNullElse(watch.named(), Set.<String>of())) {
                groupsNaming.computeIfPresent(service, (name, naming) -> {
                    naming.remove(group);
                    return naming.isEmpty() ? null : naming;
                });
            }
        }
    }
}
