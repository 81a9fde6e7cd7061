package dev.shardwire.naming.registry;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The servers as protocols without a cursor see them. Their clients cannot tell that Redis was lost, so the
 * {@link LostEntries} are still listed here. And their names ignore letter case.
 */
public final class Catalog {
    private final Registry registry;
    private final LostEntries lost;

    /** Kept until the service changes, so that a lookup costs the state loop the same for a service of any size. */
    private final Map<String, List<Instance>> copies = new HashMap<>();

    /** The names that are not in lower case, by their lower case. */
    private final Map<String, NavigableSet<String>> spellings = new HashMap<>();

    Catalog(Registry registry, LostEntries lost) {
        this.registry = registry;
        this.lost = lost;
    }

    /** Without {@code p2p-peer}. */
    public Stream<String> services() {
        return Stream.concat(
                        registry.services().stream(),
                        lost.services().stream()
                                .filter(service -> !registry.services().contains(service)))
                .filter(service -> Room.of(service) == Room.SERVERS);
    }

    /** Any thread may read the list. It is empty for {@code p2p-peer}. */
    public List<Instance> instancesOf(String service) {
        return Room.of(service) == Room.SERVERS && has(service)
                ? copies.computeIfAbsent(service, this::copy)
                : List.of();
    }

    /**
     * The service that a name in any letter case means: the one with exactly that name, else the one in lower case, else
     * one in another spelling. If there is none, it is the name in lower case.
     *
     * @param expected names that count although they may have no instance yet
     */
    public String resolve(String name, Collection<String> expected) {
        String lowerCase = lowerCase(name);
        for (String service : List.of(name, lowerCase)) {
            if (has(service) || expected.contains(service)) {
                return service;
            }
        }
        return Stream.concat(
                        expected.stream().filter(service -> lowerCase(service).equals(lowerCase)),
                        spellings.getOrDefault(lowerCase, Collections.emptyNavigableSet()).stream())
                .findFirst()
                .orElse(lowerCase);
    }

    void onChanged(String service) {
        copies.remove(service);
        String lowerCase = lowerCase(service);
        if (lowerCase.equals(service)) {
            return;
        }
        NavigableSet<String> names = spellings.computeIfAbsent(lowerCase, absent -> new TreeSet<>());
        if (has(service)) {
            names.add(service);
        } else {
            names.remove(service);
        }
        if (names.isEmpty()) {
            spellings.remove(lowerCase);
        }
    }

    private boolean has(String service) {
        return registry.services().contains(service) || lost.services().contains(service);
    }

    private List<Instance> copy(String service) {
        return Stream.concat(
                        registry.instancesOf(service).stream(),
                        lost.of(service).stream().filter(instance -> registry.find(instance.id()) == null))
                .toList();
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
