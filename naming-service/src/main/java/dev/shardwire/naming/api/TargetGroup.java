package dev.shardwire.naming.api;

import dev.shardwire.naming.protocol.Entry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where Prometheus scrapes an instance: at its first address with a host, unless its metadata says otherwise. */
record TargetGroup(List<String> targets, Map<String, String> labels) {
    private static final String META = "__meta_shardwire_";

    static Optional<TargetGroup> of(Entry entry) {
        return Address.allOf(entry).stream()
                .filter(address -> !address.authority().isEmpty())
                .findFirst()
                .map(address -> new TargetGroup(List.of(target(entry.metadata(), address)), labels(entry, address)));
    }

    /** Metadata is free text, so what makes no address is passed over. */
    private static String target(Map<String, String> metadata, Address address) {
        String port = metadata.get("management.port");
        if (port == null) {
            return address.authority();
        }
        String host = metadata.get("management.address");
        if (host == null) {
            host = address.host();
        } else if (host.contains(":") && !host.startsWith("[")) {
            host = "[" + host + "]";
        }
        String target = host + ":" + port;
        return target.contains("/") || Address.parse(target) == null ? address.authority() : target;
    }

    private static Map<String, String> labels(Entry entry, Address address) {
        Map<String, String> metadata = entry.metadata();
        Map<String, String> labels = new TreeMap<>();
        metadata.forEach((key, value) -> labels.put(META + "metadata_" + key.replaceAll("\\W", "_"), value));
        labels.put(META + "service", entry.service());
        labels.put(META + "id", entry.id());
        labels.put(META + "status", entry.status().name().toLowerCase(Locale.ROOT));
        String scheme = metadata.getOrDefault("management.scheme", "");
        if (scheme.equals("https") || (address.isSecure() && !scheme.equals("http"))) {
            labels.put("__scheme__", "https");
        }
        String actuatorPath = metadata.getOrDefault("management.context-path", "");
        if (actuatorPath.startsWith("/")) {
            labels.put("__metrics_path__", actuatorPath + (actuatorPath.endsWith("/") ? "" : "/") + "prometheus");
        }
        return labels;
    }
}
