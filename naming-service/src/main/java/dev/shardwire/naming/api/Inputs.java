package dev.shardwire.naming.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.commaDelimitedListToStringArray;

import dev.shardwire.naming.NamingSettings;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks what callers send, over REST and sockets alike, and turns it into the rules' values. */
@Component
public record Inputs(Limits limits, NamingSettings settings) {
    private static final int DEFAULT_TTL_SECONDS = 30;
    public static final int MAX_TTL_SECONDS = 30 * 24 * 3600;
    private static final int MAX_WATCHED = 1_000;

    public String service(String field, @Nullable String text) {
        String service = limits.name(field, text);
        if (service.indexOf(',') >= 0) {
            throw Refusal.badRequest("'%s' holds a comma, which separates services in a query: %s. Remove it."
                    .formatted(field, Refusal.quote(service)));
        }
        // The entries of all players then share one copy of the name.
        return service.equals(Services.P2P_PEER) ? Services.P2P_PEER : service;
    }

    public InstanceId instanceId(@Nullable String service, @Nullable String id) {
        return new InstanceId(service("service", service), limits.name("id", id));
    }

    Watch watch(Caller caller, String field, @Nullable List<String> services) {
        if (services == null) {
            return Access.watch(caller, null);
        }
        if (services.size() > MAX_WATCHED) {
            throw Refusal.badRequest(
                    "'%s' names over %d services. Leave it out to get all.".formatted(field, MAX_WATCHED));
        }
        return Access.watch(
                caller, services.stream().map(name -> service(field, name)).collect(Collectors.toUnmodifiableSet()));
    }

    /** The {@code service} parameter: repeated or with commas, and as good as absent when it is empty. */
    Watch watchOfQuery(Caller caller, @Nullable List<String> values) {
        List<String> services = requireNonNullElse(values, List.<String>of()).stream()
                .flatMap(value -> Stream.of(commaDelimitedListToStringArray(value)))
                .map(String::strip)
                .filter(service -> !service.isEmpty())
                .toList();
        return watch(caller, "service", services.isEmpty() ? null : services);
    }

    @Nullable
    Cursor cursor(@Nullable String epoch, @Nullable Long revision) {
        if (revision != null && revision < 0) {
            throw Refusal.badRequest("'revision' must not be negative. Leave it out to get a snapshot.");
        }
        // Half a cursor names no point in history, and a snapshot is right from anywhere.
        return epoch == null || epoch.isEmpty() || revision == null
                ? null
                : new Cursor(limits.name("epoch", epoch), revision);
    }

    Details leased(InstanceId id, InstanceBody body) {
        requireAsInPath("service", body.service(), id.service());
        requireAsInPath("id", body.id(), id.id());
        int ttlSeconds = requireNonNullElse(body.ttlSeconds(), DEFAULT_TTL_SECONDS);
        if (ttlSeconds < 0 || ttlSeconds > MAX_TTL_SECONDS) {
            throw Refusal.badRequest(
                    "'ttlSeconds' must be from 1 to %d, or 0 for no expiry.".formatted(MAX_TTL_SECONDS));
        }
        return details(id, body, ttlSeconds);
    }

    /** @param fields what the entry has no place for */
    public Details ofEureka(
            InstanceId id,
            List<String> addresses,
            Map<String, String> metadata,
            Status status,
            int ttlSeconds,
            String fields) {
        return withinLimit(leased(id, InstanceBody.of(addresses, metadata, status, ttlSeconds, false))
                .withEureka(fields));
    }

    Details ofSession(InstanceId id, InstanceBody body) {
        if (requireNonNullElse(body.ttlSeconds(), 0) != 0) {
            throw Refusal.badRequest(
                    "'ttlSeconds' is for REST. On a socket an entry lives as long as its session, so leave it out.");
        }
        return details(id, body, 0);
    }

    private Details details(InstanceId id, InstanceBody body, int ttlSeconds) {
        return withinLimit(Details.of(
                id,
                addresses(body.addresses()),
                metadata(requireNonNullElse(body.metadata(), Map.of())),
                body.statusOfOwner(),
                ttlSeconds,
                Boolean.TRUE.equals(body.unique())));
    }

    private Details withinLimit(Details details) {
        long maxEntryBytes = settings.maxEntrySize().toBytes();
        if (details.sizeBytes() > maxEntryBytes) {
            throw Refusal.tooLarge(
                    "The entry is over %d bytes, the shardwire.naming.max-entry-size. Trim its 'metadata'."
                            .formatted(maxEntryBytes));
        }
        return details;
    }

    private static void requireAsInPath(String field, @Nullable String given, String inPath) {
        if (given != null && !InstanceId.normal(given).equals(inPath)) {
            throw Refusal.badRequest("'%s' is %s, but the path says %s. Leave it out."
                    .formatted(field, Refusal.quote(given), Refusal.quote(inPath)));
        }
    }

    private static List<String> addresses(@Nullable List<String> given) {
        if (given == null) {
            throw Refusal.missing("addresses");
        }
        List<String> addresses = new ArrayList<>(given.size());
        for (String text : given) {
            String address = text.strip();
            if (Address.parse(address) == null || !isWellFormed(address)) {
                throw Refusal.badRequest("'addresses[%d]' must be host:port or a URI, such as 10.0.0.7:7000, not %s."
                        .formatted(addresses.size(), Refusal.quote(text)));
            }
            addresses.add(address);
        }
        return addresses;
    }

    private SortedMap<String, String> metadata(Map<String, String> given) {
        SortedMap<String, String> metadata = new TreeMap<>();
        given.forEach((key, value) -> {
            String name = limits.name("metadata key", key);
            if (!isWellFormed(value)) {
                throw Refusal.badRequest(
                        Refusal.quote("metadata." + name) + " holds half of a surrogate pair. Send whole characters.");
            }
            if (metadata.put(name, value) != null) {
                throw Refusal.badRequest(Refusal.quote("metadata." + name) + " is given twice. Keep one.");
            }
        });
        return metadata;
    }

    private static boolean isWellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }
}
