package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plans many new buses for one log entry, each seeing those planned before it. */
public final class Creations {
    private final Map<BusPath, BusState> planned = new LinkedHashMap<>();
    private final Forest forest;
    private final Supplier<String> newIds;
    private final int maxDepth;
    private final int maxBuses;
    private long plannedPathChars;

    public Creations(Forest forest, Supplier<String> newIds, int maxDepth, int maxBuses) {
        this.forest = forest;
        this.newIds = newIds;
        this.maxDepth = maxDepth;
        this.maxBuses = maxBuses;
    }

    /** The bus at a path, and whether it is new. */
    public record Found(BusState bus, BusPath path, boolean created) {}

    /** Finds the bus at {@code path}, or plans it and its missing ancestors, which get no bandwidth. */
    public Found create(BusPath path, double bandwidth) {
        List<String> names = path.names();
        Reshaper.refuseDepth(names.size(), maxDepth);
        BusState existing = find(path);
        if (existing != null) {
            return new Found(existing, path, false);
        }
        List<BusPath> fromRoot = new ArrayList<>(List.of(BusPath.root(names.get(0))));
        names.stream()
                .skip(1)
                .forEach(name -> fromRoot.add(fromRoot.get(fromRoot.size() - 1).child(name)));
        List<BusPath> missing =
                fromRoot.stream().filter(step -> find(step) == null).toList();
        if (forest.size() + planned.size() + missing.size() > maxBuses) {
            throw Refusal.tooMany("The limit is " + maxBuses + " buses (shardwire.bus.max-buses). Delete some first.");
        }
        long pathChars = plannedPathChars
                + missing.stream().mapToLong(step -> step.text().length()).sum();
        forest.requireRoomFor(pathChars);
        plannedPathChars = pathChars;
        String parentId = null;
        for (int i = 0; i < names.size() - 1; i++) {
            BusState ancestor = find(fromRoot.get(i));
            parentId = (ancestor != null ? ancestor : plan(fromRoot.get(i), names.get(i), parentId, BusState.UNLIMITED))
                    .id();
        }
        return new Found(plan(path, names.get(names.size() - 1), parentId, bandwidth), path, true);
    }

    public List<Change> changes() {
        return planned.values().stream().<Change>map(Change.Placed::new).toList();
    }

    private BusState plan(BusPath path, String name, @Nullable String parentId, double bandwidth) {
        BusState bus = new BusState(newIds.get(), name, parentId, forest.nextRank() + planned.size(), bandwidth);
        planned.put(path, bus);
        return bus;
    }

    private @Nullable BusState find(BusPath path) {
        Bus bus = forest.at(path);
        return bus != null ? bus.state : planned.get(path);
    }
}
