package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Makes the answers to Eureka's reads, on the listing threads. Every client asks for nearly the same every 30 s. */
final class Applications {
    /** What Eureka's fields add to an entry's JSON, rounded up. */
    private static final int INSTANCE_BYTES = 800;

    private final Encoding encoding;
    private final long maxAnswerBytes;
    private final LoadingCache<Instance, Optional<Encoded>> added;
    private final LoadingCache<Instance, Optional<Encoded>> deleted;

    private record Encoded(EurekaStatus status, byte[] bytes) {}

    Applications(Encoding encoding, long maxAnswerBytes, long cacheBytes) {
        this.encoding = encoding;
        this.maxAnswerBytes = maxAnswerBytes;
        added = cache(cacheBytes / 2, false);
        deleted = cache(cacheBytes / 2, true);
    }

    static String nameOf(String service) {
        return service.toUpperCase(Locale.ROOT);
    }

    /**
     * A delta has no cursor, so it lists every instance. A client that then still holds one too many finds that its counts
     * differ from the hash, and fetches everything.
     *
     * @param former listed as deleted before the rest, so that the client seldom has to
     */
    Sized<List<byte[]>> all(Cursor cursor, List<Instance> listed, List<Instance> former) {
        return sized(weigh(listed) + weigh(former), () -> {
            SortedMap<String, Map<String, Encoded>> live = byApplication(listed, added);
            SortedMap<String, List<Encoded>> applications = new TreeMap<>();
            for (var group : List.of(byApplication(former, deleted), live)) {
                group.forEach((name, byId) -> applications
                        .computeIfAbsent(name, absent -> new ArrayList<>())
                        .addAll(byId.values()));
            }
            List<byte[]> parts = new ArrayList<>();
            add(parts, encoding.applicationsStart(versionOf(cursor), hashOf(live)));
            applications.forEach((name, instances) -> {
                add(parts, parts.size() > 1 ? encoding.separator : "");
                addApplication(parts, name, instances);
            });
            add(parts, encoding.applicationsEnd);
            return parts;
        });
    }

    Sized<List<byte[]>> one(String service, List<Instance> listed) {
        return sized(weigh(listed), () -> {
            Map<String, Encoded> instances = byApplication(listed, added).get(nameOf(service));
            if (instances == null) {
                throw Refusal.notFound("The application " + Refusal.quote(service) + " has no instance.");
            }
            List<byte[]> parts = new ArrayList<>();
            add(parts, encoding.rootStart("application"));
            addApplication(parts, nameOf(service), List.copyOf(instances.values()));
            add(parts, encoding.rootEnd());
            return parts;
        });
    }

    Sized<List<byte[]>> instance(String id, List<Instance> listed) {
        byte[] found = listed.stream()
                .filter(instance -> instance.id().id().equals(id))
                .flatMap(instance -> added.get(instance).stream())
                .findFirst()
                .orElseThrow(() -> Refusal.notFound("There is no instance " + Refusal.quote(id) + "."))
                .bytes();
        return sized(
                found.length,
                () -> List.of(
                        encoding.rootStart("instance").getBytes(UTF_8),
                        found,
                        encoding.rootEnd().getBytes(UTF_8)));
    }

    private Sized<List<byte[]>> sized(long bytes, Supplier<List<byte[]>> parts) {
        if (bytes > maxAnswerBytes) {
            throw Refusal.tooMany(
                    "In Eureka's form these instances would take over a sixth of the heap. Narrow the token's 'services' claim, or give the naming service a larger heap.");
        }
        return new Sized<>(bytes, parts);
    }

    private void addApplication(List<byte[]> parts, String name, List<Encoded> instances) {
        byte[] separator = encoding.separator.getBytes(UTF_8);
        add(parts, encoding.applicationStart(name));
        for (int i = 0; i < instances.size(); i++) {
            if (i > 0) {
                parts.add(separator);
            }
            parts.add(instances.get(i).bytes());
        }
        add(parts, encoding.applicationEnd);
    }

    private LoadingCache<Instance, Optional<Encoded>> cache(long bytes, boolean isDeleted) {
        // Weak keys are compared by identity, and each version of an entry is an object of its own.
        return Caffeine.newBuilder()
                .weakKeys()
                .maximumWeight(bytes)
                .<Instance, Optional<Encoded>>weigher((instance, encoded) ->
                        encoded.map(known -> known.bytes().length).orElse(INSTANCE_BYTES))
                .build(instance -> Optional.ofNullable(EurekaFields.of(instance))
                        .map(fields -> encode(instance, fields, isDeleted)));
    }

    private Encoded encode(Instance instance, EurekaFields fields, boolean isDeleted) {
        // Java's client takes over all of an application that is new to it, the deleted instances too.
        EurekaStatus status = isDeleted ? EurekaStatus.DOWN : fields.status().shown(instance.drained());
        return new Encoded(
                status, encoding.instance(instance.toEntry(), fields, status, isDeleted ? "DELETED" : "ADDED"));
    }

    /** Services that differ only in letter case are one application, in which an id counts once. */
    private static SortedMap<String, Map<String, Encoded>> byApplication(
            List<Instance> instances, LoadingCache<Instance, Optional<Encoded>> cache) {
        SortedMap<String, Map<String, Encoded>> applications = new TreeMap<>();
        for (Instance instance : instances) {
            cache.get(instance)
                    .ifPresent(encoded -> applications
                            .computeIfAbsent(nameOf(instance.id().service()), absent -> new LinkedHashMap<>())
                            .putIfAbsent(instance.id().id(), encoded));
        }
        return applications;
    }

    /** Python's client skips a delta whose version it has seen, so a new epoch must not repeat the last one's. */
    private static int versionOf(Cursor cursor) {
        return (int) ((cursor.epoch().hashCode() + cursor.revision()) & Integer.MAX_VALUE);
    }

    private static String hashOf(Map<String, Map<String, Encoded>> applications) {
        Map<EurekaStatus, Integer> counts = new EnumMap<>(EurekaStatus.class);
        applications
                .values()
                .forEach(byId -> byId.values().forEach(encoded -> counts.merge(encoded.status(), 1, Integer::sum)));
        return counts.entrySet().stream()
                .map(count -> count.getKey() + "_" + count.getValue() + "_")
                .collect(joining());
    }

    private static long weigh(List<Instance> instances) {
        return instances.stream()
                .mapToLong(instance -> INSTANCE_BYTES + instance.details().sizeBytes())
                .sum();
    }

    private static void add(List<byte[]> parts, String text) {
        parts.add(text.getBytes(UTF_8));
    }
}
