package dev.shardwire.naming.eureka;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.shardwire.naming.registry.Instance;
import java.util.List;
import java.util.stream.Stream;

/** Finds the instances behind a virtual host, without parsing each one's stored fields for every request. */
final class VirtualHosts {
    /** What the objects for one name weigh beside its letters, rounded up. */
    private static final int NAME_BYTES = 96;

    private final LoadingCache<Instance, Hosts> known;

    private record Hosts(List<String> plain, List<String> secure) {
        static Hosts of(Instance instance) {
            EurekaFields fields = EurekaFields.storedIn(instance.details());
            if (fields == null) {
                List<String> service = List.of(instance.id().service());
                return new Hosts(service, service);
            }
            return new Hosts(
                    fields.virtualHosts(EurekaFields.VIP).toList(),
                    fields.virtualHosts(EurekaFields.SECURE_VIP).toList());
        }

        int bytes() {
            return NAME_BYTES
                    + Stream.concat(plain.stream(), secure.stream())
                            .mapToInt(name -> NAME_BYTES + name.length())
                            .sum();
        }
    }

    VirtualHosts(long cacheBytes) {
        // Weak keys are compared by identity, and each version of an entry is an object of its own.
        known = Caffeine.newBuilder()
                .weakKeys()
                .maximumWeight(cacheBytes)
                .<Instance, Hosts>weigher((instance, hosts) -> hosts.bytes())
                .build(Hosts::of);
    }

    List<Instance> behind(String virtualHost, boolean isSecure, List<Instance> instances) {
        return instances.stream()
                .filter(instance -> {
                    Hosts hosts = known.get(instance);
                    return (isSecure ? hosts.secure() : hosts.plain()).stream().anyMatch(virtualHost::equalsIgnoreCase);
                })
                .toList();
    }
}
