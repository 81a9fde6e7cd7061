package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The servers' entries that this replica knew and that Redis has since lost, wholly or in their latest version. Each is
 * remembered until it is written again or its owner has had time to return, as a client's view does.
 */
public final class LostEntries {
    private final Map<String, Map<String, Instance>> services = new HashMap<>();
    private final Usage usage = new Usage();

    public @Nullable Instance find(InstanceId id) {
        // Every write asks, and nearly always nothing is lost.
        return services.isEmpty()
                ? null
                : services.getOrDefault(id.service(), Map.of()).get(id.id());
    }

    public Stream<Instance> all() {
        return services.values().stream().flatMap(instances -> instances.values().stream());
    }

    Set<String> services() {
        return services.keySet();
    }

    Collection<Instance> of(String service) {
        return services.getOrDefault(service, Map.of()).values();
    }

    /** Takes no more than a full room, however often Redis is lost. */
    void add(Instance instance, Capacity.Limit limit) {
        InstanceId id = instance.id();
        if (limit.filledBy(usage) < 1 && find(id) == null) {
            services.computeIfAbsent(id.service(), absent -> new HashMap<>()).put(id.id(), instance);
            usage.add(instance);
        }
    }

    void remove(InstanceId id) {
        Instance instance = find(id);
        if (instance != null) {
            usage.subtract(instance);
            services.computeIfPresent(id.service(), (service, instances) -> {
                instances.remove(id.id());
                return instances.isEmpty() ? null : instances;
            });
        }
    }
}
