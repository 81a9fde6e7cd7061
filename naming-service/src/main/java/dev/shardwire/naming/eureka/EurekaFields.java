package dev.shardwire.naming.eureka;

import dev.shardwire.naming.api.Address;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.wire.json.Json;
import io.netty.util.NetUtil;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Eureka says of an instance beside its id, metadata and lease. Redis stores this record as JSON, so its names must
 * stay.
 *
 * @param status the instance's own
 * @param texts the {@link #TEXTS} that it has
 * @param amazon the metadata of its data center if that is Amazon, and otherwise null
 * @param lastDirtyTimestamp 0 if the client gave none
 */
record EurekaFields(
        String hostName,
        String ipAddr,
        Port port,
        Port securePort,
        EurekaStatus status,
        SortedMap<String, String> texts,
        @Nullable SortedMap<String, String> amazon,
        int renewalIntervalInSecs,
        long lastDirtyTimestamp) {

    static final String VIP = "vipAddress";
    static final String SECURE_VIP = "secureVipAddress";
    static final int DEFAULT_RENEWAL_SECONDS = 30;
    static final int DEFAULT_LEASE_SECONDS = 90;

    /** Passed on as they are. A field that is not named here is dropped, as Spring's client fails on one it does not know. */
    static final List<String> TEXTS = List.of(
            VIP,
            SECURE_VIP,
            "homePageUrl",
            "statusPageUrl",
            "healthCheckUrl",
            "secureHealthCheckUrl",
            "appGroupName",
            "asgName");

    record Port(int number, boolean enabled) {
        boolean isUsable() {
            return enabled && number > 0;
        }
    }

    /** Null if the entry did not come from a Eureka client. */
    static @Nullable EurekaFields storedIn(Details details) {
        String json = details.eureka();
        return json == null ? null : Json.MAPPER.readValue(json, EurekaFields.class);
    }

    /** Null for a native entry without a host and port, of which Eureka cannot speak. */
    static @Nullable EurekaFields of(Instance instance) {
        EurekaFields stored = storedIn(instance.details());
        if (stored != null) {
            return stored;
        }
        Entry entry = instance.toEntry();
        // As the starter chooses.
        return Address.allOf(entry).stream()
                .filter(address -> address.port() > 0)
                .min(Comparator.comparing(address -> !address.scheme().startsWith("http")))
                .map(address -> ofNative(entry, address))
                .orElse(null);
    }

    /** The host name's come first, and the secure port's before the other, as Spring's clients choose. */
    List<String> addresses() {
        // Only DNS needs the IP address, so one that is none is passed over.
        boolean hasIp = NetUtil.createByteArrayFromIpAddressString(ipAddr) != null;
        Set<String> addresses = new LinkedHashSet<>();
        for (String host : hasIp ? List.of(hostName, ipAddr) : List.of(hostName)) {
            String inUrl =
                    host.contains(":") && !host.startsWith("[") ? "[" + host.replaceFirst("%.*", "") + "]" : host;
            if (securePort.isUsable()) {
                addresses.add("https://" + inUrl + ":" + securePort.number());
            }
            if (port.isUsable()) {
                addresses.add("http://" + inUrl + ":" + port.number());
            }
        }
        return List.copyOf(addresses);
    }

    /** @param field {@link #VIP} or {@link #SECURE_VIP} */
    Stream<String> virtualHosts(String field) {
        return Stream.of(texts.getOrDefault(field, "").split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty());
    }

    EurekaFields withStatus(EurekaStatus own) {
        return new EurekaFields(
                hostName, ipAddr, port, securePort, own, texts, amazon, renewalIntervalInSecs, lastDirtyTimestamp);
    }

    String json() {
        return Json.MAPPER.writeValueAsString(this);
    }

    private static EurekaFields ofNative(Entry entry, Address address) {
        boolean isSecure = address.isSecure();
        String homePage = (isSecure ? "https://" : "http://") + address.host() + ":" + address.port() + "/";
        return new EurekaFields(
                address.host(),
                address.host().replaceAll("[\\[\\]]", ""),
                new Port(isSecure ? 80 : address.port(), !isSecure),
                new Port(isSecure ? address.port() : 443, isSecure),
                entry.status() == Status.UP ? EurekaStatus.UP : EurekaStatus.OUT_OF_SERVICE,
                new TreeMap<>(Map.of(VIP, entry.service(), SECURE_VIP, entry.service(), "homePageUrl", homePage)),
                null,
                DEFAULT_RENEWAL_SECONDS,
                0);
    }
}
