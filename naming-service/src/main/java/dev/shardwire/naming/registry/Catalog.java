package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Services;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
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

    /**
     * Leaves out {@code p2p-peer}, and other spellings of Shardwire's own services. Any writer may register those, and here
     * they would pass for the real ones.
     */
    public static boolean lists(String service) {
        return Room.of(service) == Room.SERVERS
                && ownService(service).map(service::equals).orElse(true);
    }

    public Stream<String> services() {
        return Stream.concat(
                        registry.services().stream(),
                        lost.services().stream()
                                .filter(service -> !registry.services().contains(service)))
                .filter(Catalog::lists);
    }

    /** Any thread may read the list. It is empty for a service that is not {@linkplain #lists listed}. */
    public List<Instance> instancesOf(String service) {
        return lists(service) && has(service) ? copies.computeIfAbsent(service, this::copy) : List.of();
    }

    /**
     * The service that a name in any letter case means: the one with exactly that name, else the one in lower case, else
     * one in another spelling. If there is none, it is the name in lower case.
     *
     * @param expected names that count although they may have no instance yet
     */
    public String resolve(String name, Collection<String> expected) {
        Optional<String> own = ownService(name);
        if (own.isPresent()) {
            return own.get();
        }
        String lowerCase = lowerCase(name);
        for (String service : List.of(name, lowerCase)) {
            if (has(service) || expected.contains(service)) {
                return service;
            }
        }
        return Stream.concat(
                        expected.stream().filter(service -> lowerCase(service).equals(lowerCase)),
                        otherSpellings(lowerCase))
                .findFirst()
                .orElse(lowerCase);
    }

    /** The spelling that already holds the id comes first, so that an instance stays where it is when another appears. */
    public String resolve(String name, String id, Collection<String> expected) {
        String lowerCase = lowerCase(name);
        return Stream.concat(Stream.of(name, lowerCase), otherSpellings(lowerCase))
                .filter(service -> holds(new InstanceId(service, id)) && lists(service))
                .min(Comparator.comparing(service -> !expected.contains(service)))
                .orElseGet(() -> resolve(name, expected));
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

    private boolean holds(InstanceId id) {
        return registry.find(id) != null || lost.find(id) != null;
    }

    private Stream<String> otherSpellings(String lowerCase) {
        return spellings.getOrDefault(lowerCase, Collections.emptyNavigableSet()).stream();
    }

    /** A lost version is always later than the stored one. */
    private List<Instance> copy(String service) {
        return Stream.concat(
                        registry.instancesOf(service).stream().filter(instance -> lost.find(instance.id()) == null),
                        lost.of(service).stream())
                .toList();
    }

    /** Eureka shows names in upper case, where some other letters become ASCII too. */
    private static Optional<String> ownService(String name) {
        return Optional.of(lowerCase(name.toUpperCase(Locale.ROOT))).filter(Services.OWN::contains);
    }

    private static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
