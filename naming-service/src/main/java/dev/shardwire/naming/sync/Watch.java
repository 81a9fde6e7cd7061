package dev.shardwire.naming.sync;

import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** @param named the watched services; null for all but {@code p2p-peer} */
public record Watch(@Nullable Set<String> named) {
    public static final Watch DEFAULT = new Watch(null);

    public boolean covers(String service) {
        return named == null ? !service.equals(Services.P2P_PEER) : named.contains(service);
    }

    /** Those whose history it needs. */
    public List<Room> rooms() {
        return covers(Services.P2P_PEER) ? Room.ALL : List.of(Room.SERVERS);
    }

    public Stream<Instance> instancesIn(Registry registry) {
        Stream<String> services = named == null ? registry.services().stream().filter(this::covers) : named.stream();
        return services.flatMap(service -> registry.instancesOf(service).stream());
    }
}
