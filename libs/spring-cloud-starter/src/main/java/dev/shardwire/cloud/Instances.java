package dev.shardwire.cloud;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;

/** Turns the registry's entries into Spring Cloud's instances, once for each change of a service. */
final class Instances {
    /** Not {@link java.net.URI}, which finds no host in {@code zone_1:7000}. */
    private static final Pattern ADDRESS = Pattern.compile(
            "(?:(?<scheme>[^:/]+)://(?:[^/@]*@)?)?(?<host>\\[[^]]+]|[^:/?#]+)(?::(?<port>\\d{1,5}))?(?:[/?#].*)?");

    private final Map<String, Converted> byService = new ConcurrentHashMap<>();

    private record Converted(List<Entry> entries, List<ServiceInstance> instances) {}

    /** Those of one service that want new work, and have a host and port to send it to. */
    List<ServiceInstance> takingWork(List<Entry> entries) {
        if (entries.isEmpty()) {
            return List.of();
        }
        String service = entries.get(0).service();
        Converted last = byService.get(service);
        // The view hands out the same list until the service changes, so this seldom compares entries.
        if (last == null || !last.entries.equals(entries)) {
            last = new Converted(entries, convert(entries));
            byService.put(service, last);
        }
        return last.instances;
    }

    /** Frees the memory of a service that may be gone. */
    void forget(String service) {
        byService.remove(service);
    }

    private static List<ServiceInstance> convert(List<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.status() == Status.UP)
                .flatMap(entry -> of(entry).stream())
                .toList();
    }

    /** An instance has one address, so of several it gets the first for HTTP, or else the first. */
    private static Optional<ServiceInstance> of(Entry entry) {
        List<Address> addresses = entry.addresses().stream()
                .flatMap(address -> parse(address).stream())
                .toList();
        return addresses.stream()
                .filter(address -> address.scheme().startsWith("http"))
                .findFirst()
                .or(() -> addresses.stream().findFirst())
                .map(address -> new Instance(entry, address));
    }

    private static Optional<Address> parse(String text) {
        Matcher address = ADDRESS.matcher(text);
        if (!address.matches()) {
            return Optional.empty();
        }
        String scheme =
                address.group("scheme") == null ? "" : address.group("scheme").toLowerCase(Locale.ROOT);
        if (address.group("port") != null) {
            return Optional.of(new Address(scheme, address.group("host"), Integer.parseInt(address.group("port"))));
        }
        return scheme.matches("(http|ws)s?")
                ? Optional.of(new Address(scheme, address.group("host"), isSecure(scheme) ? 443 : 80))
                : Optional.empty();
    }

    private static boolean isSecure(String scheme) {
        return scheme.equals("https") || scheme.equals("wss");
    }

    private record Address(String scheme, String host, int port) {}

    private static final class Instance extends DefaultServiceInstance {
        Instance(Entry entry, Address address) {
            super(
                    entry.id(),
                    entry.service(),
                    address.host(),
                    address.port(),
                    Instances.isSecure(address.scheme()),
                    new LinkedHashMap<>(entry.metadata()));
        }

        /** Without one, the load balancer leaves {@code lb://} in the URL, and no HTTP client accepts that. */
        @Override
        public String getScheme() {
            return isSecure() ? "https" : "http";
        }
    }
}
