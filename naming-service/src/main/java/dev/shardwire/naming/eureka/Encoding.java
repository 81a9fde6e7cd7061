package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.wire.json.Json;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The two forms of an answer. Each piece is made apart, so that an instance is encoded once for all answers. */
enum Encoding {
    JSON(",", "]}", "]}}"),
    XML("", "</application>", "</applications>");

    final String separator;
    final String applicationEnd;
    final String applicationsEnd;

    Encoding(String separator, String applicationEnd, String applicationsEnd) {

        this.separator = separator;
        this.applicationEnd = applicationEnd;
        this.applicationsEnd = applicationsEnd;
    }

    /** XML is the default, and Prometheus reads nothing else. */
    static Encoding wantedBy(HttpHeaders request) {
        return request.getOrEmpty(HttpHeaders.ACCEPT).stream()
                        .anyMatch(accept -> accept.toLowerCase(Locale.ROOT).contains("json"))
                ? JSON
                : XML;
    }

    MediaType mediaType() {
        return this == JSON ? MediaType.APPLICATION_JSON : MediaType.APPLICATION_XML;
    }

    String applicationsStart(int version, String hash) {
        return this == JSON
                ? "{\"applications\":{\"versions__delta\":\"" + version + "\",\"apps__hashcode\":\"" + hash
                        + "\",\"application\":["
                : "<applications><versions__delta>" + version + "</versions__delta><apps__hashcode>" + hash
                        + "</apps__hashcode>";
    }

    String applicationStart(String name) {
        return this == JSON
                ? "{\"name\":" + Json.MAPPER.writeValueAsString(name) + ",\"instance\":["
                : "<application><name>" + Xml.escape(name) + "</name>";
    }

    /** What goes before an application or an instance that is the whole answer. */
    String rootStart(String name) {
        return this == JSON ? "{\"" + name + "\":" : "";
    }

    String rootEnd() {
        return this == JSON ? "}" : "";
    }

    /** Spring's client fails on a missing class of the data center, and on a plain number as a port. */
    byte[] instance(Entry entry, EurekaFields fields, EurekaStatus status, String actionType) {
        ObjectNode info = JsonNodeFactory.instance
                .objectNode()
                .put("instanceId", entry.id())
                .put("hostName", fields.hostName())
                .put("app", Applications.nameOf(entry.service()))
                .put("ipAddr", fields.ipAddr())
                .put("status", status.name())
                .put(
                        this == JSON ? "overriddenStatus" : "overriddenstatus",
                        entry.statusOverride() == null ? "UNKNOWN" : "OUT_OF_SERVICE");
        putPort(info.putObject("port"), fields.port());
        putPort(info.putObject("securePort"), fields.securePort());
        info.put("countryId", 1);
        putDataCenter(info.putObject("dataCenterInfo"), fields.amazon());
        ObjectNode lease = info.putObject("leaseInfo")
                .put("renewalIntervalInSecs", fields.renewalIntervalInSecs())
                .put(
                        "durationInSecs",
                        entry.ttlSeconds() == 0 ? EurekaFields.DEFAULT_LEASE_SECONDS : entry.ttlSeconds());
        Stream.of("registrationTimestamp", "lastRenewalTimestamp", "evictionTimestamp", "serviceUpTimestamp")
                .forEach(unknown -> lease.put(unknown, 0));
        putPairs(info.putObject("metadata"), entry.metadata());
        fields.texts().forEach(info::put);
        info.put("isCoordinatingDiscoveryServer", "false")
                .put("lastUpdatedTimestamp", Long.toString(fields.lastDirtyTimestamp()))
                .put("lastDirtyTimestamp", Long.toString(fields.lastDirtyTimestamp()))
                .put("actionType", actionType);
        return this == JSON ? Json.bytes(info) : Xml.write("instance", info).getBytes(UTF_8);
    }

    private static void putPort(ObjectNode into, EurekaFields.Port port) {
        into.put("$", port.number()).put("@enabled", Boolean.toString(port.enabled()));
    }

    /** Java's clients load the class that is named here, so it is never one that an owner gave. */
    private void putDataCenter(ObjectNode into, @Nullable Map<String, String> amazon) {
        if (amazon == null) {
            into.put("@class", "com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo")
                    .put("name", "MyOwn");
        } else {
            into.put("@class", "com.netflix.appinfo.AmazonInfo").put("name", "Amazon");
            putPairs(into.putObject("metadata"), amazon);
        }
    }

    private void putPairs(ObjectNode into, Map<String, String> pairs) {
        new TreeMap<>(pairs).forEach((key, value) -> into.put(this == JSON ? key : Xml.toName(key), value));
    }
}
