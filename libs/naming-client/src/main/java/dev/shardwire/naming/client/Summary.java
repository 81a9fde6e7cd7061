package dev.shardwire.naming.client;

import dev.shardwire.naming.client.Change.Kind;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Sync;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The net effect of any amount of news. It grows with the registry, and not with the time that a listener takes. */
final class Summary implements NamingListener {
    private final Map<InstanceId, Change> changes = new LinkedHashMap<>();
    private final Map<InstanceId, Consumer<NamingListener>> ownership = new LinkedHashMap<>();
    private final Map<InstanceId, Consumer<NamingListener>> overrides = new LinkedHashMap<>();
    private Sync.@Nullable Mode sync;
    private @Nullable Boolean current;

    List<Change> changes() {
        return List.copyOf(changes.values());
    }

    List<Consumer<NamingListener>> otherNews() {
        List<Consumer<NamingListener>> news = new ArrayList<>(ownership.values());
        news.addAll(overrides.values());
        Sync.Mode mode = sync;
        if (mode != null) {
            news.add(listener -> listener.onSync(mode));
        }
        Boolean isCurrent = current;
        if (isCurrent != null) {
            news.add(listener -> listener.onCurrent(isCurrent));
        }
        return news;
    }

    @Override
    public void onChanges(List<Change> later) {
        later.forEach(change -> changes.merge(change.entry().instanceId(), change, Summary::net));
    }

    @Override
    public void onSync(Sync.Mode mode) {
        if (sync != Sync.Mode.SNAPSHOT) {
            sync = mode;
        }
    }

    @Override
    public void onCurrent(boolean isCurrent) {
        // These alternate, so every second one is what the listener heard last.
        current = current == null ? isCurrent : null;
    }

    @Override
    public void onSuperseded(InstanceId id) {
        ownership.put(id, listener -> listener.onSuperseded(id));
    }

    @Override
    public void onReclaimed(InstanceId id) {
        ownership.put(id, listener -> listener.onReclaimed(id));
    }

    @Override
    public void onOverridden(InstanceId id, @Nullable Status status) {
        overrides.put(id, listener -> listener.onOverridden(id, status));
    }

    /** Null for an entry that came and went unseen. */
    private static @Nullable Change net(Change earlier, Change later) {
        boolean wasKnown = earlier.kind() != Kind.ADDED;
        if (later.kind() == Kind.REMOVED) {
            return wasKnown ? later : null;
        }
        return new Change(wasKnown ? Kind.UPDATED : Kind.ADDED, later.entry());
    }
}
