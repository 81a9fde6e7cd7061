package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.api.Inputs;
import dev.shardwire.naming.eureka.EurekaFields.Port;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Binding;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** One instance as Eureka's clients send it. They differ in whether numbers and flags are text, so both are read. */
record InstanceInfo(String id, String app, EurekaFields fields, Map<String, String> metadata, int leaseSeconds) {
    private static final int MAX_PORT = 65_535;

    /** Reads JSON or XML, whatever the body's label. */
    static InstanceInfo read(byte[] body) {
        String text = new String(body, UTF_8).replaceFirst("^\uFEFF", "").strip();
        JsonNode instance = (text.startsWith("<") ? Xml.read(text) : readJson(text)).path("instance");
        if (!instance.isObject()) {
            throw Refusal.missing("instance");
        }
        JsonNode dataCenter = instance.path("dataCenterInfo");
        if (text(dataCenter, "name").isEmpty()) {
            throw Refusal.missing("dataCenterInfo.name");
        }
        SortedMap<String, String> amazon =
                text(dataCenter, "name").equalsIgnoreCase("Amazon") ? pairs(dataCenter.path("metadata")) : null;
        SortedMap<String, String> texts = new TreeMap<>();
        EurekaFields.TEXTS.forEach(field -> texts.put(field, text(instance, field)));
        texts.values().removeIf(String::isEmpty);
        JsonNode lease = instance.path("leaseInfo");
        String status = text(instance, "status");
        var fields = new EurekaFields(
                required(instance, "hostName"),
                required(instance, "ipAddr"),
                port(instance, "port", true),
                port(instance, "securePort", false),
                status.isEmpty() ? EurekaStatus.UP : EurekaStatus.parse(status).orElse(EurekaStatus.UNKNOWN),
                texts,
                amazon,
                seconds(lease, "renewalIntervalInSecs", EurekaFields.DEFAULT_RENEWAL_SECONDS),
                number("lastDirtyTimestamp", text(instance, "lastDirtyTimestamp")));
        String id = text(instance, "instanceId");
        if (id.isEmpty()) {
            id = amazon == null ? fields.hostName() : amazon.getOrDefault("instance-id", fields.hostName());
        }
        return new InstanceInfo(
                id,
                required(instance, "app"),
                fields,
                pairs(instance.path("metadata")),
                seconds(lease, "durationInSecs", EurekaFields.DEFAULT_LEASE_SECONDS));
    }

    /** 0 for an empty text. */
    static long number(String field, String text) {
        try {
            return text.isEmpty() ? 0 : Long.parseLong(text.replaceFirst("\\.0*$", ""));
        } catch (NumberFormatException e) {
            throw Binding.mustBe(field, Long.class);
        }
    }

    private static JsonNode readJson(String text) {
        try {
            // Not our own mapper, which leaves the length of a number unbounded. Decimals keep their digits.
            return JsonMapper.shared()
                    .reader()
                    .with(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                    .readTree(text);
        } catch (JacksonException e) {
            throw Refusal.badRequest(
                    "The body is neither JSON nor XML: " + Refusal.quote(String.valueOf(e.getOriginalMessage())) + ".");
        }
    }

    private static Port port(JsonNode instance, String field, boolean isEnabledByDefault) {
        JsonNode given = instance.path(field);
        long number = number(field, given.isObject() ? text(given, "$") : text(instance, field));
        if (number < 0 || number > MAX_PORT) {
            throw Refusal.badRequest("'%s' must be from 0 to %d.".formatted(field, MAX_PORT));
        }
        String enabled = text(given, "@enabled");
        return new Port((int) number, enabled.isEmpty() ? isEnabledByDefault : Boolean.parseBoolean(enabled));
    }

    private static int seconds(JsonNode lease, String field, int ifNone) {
        long seconds = number("leaseInfo." + field, text(lease, field));
        return seconds <= 0 ? ifNone : (int) Math.min(seconds, Inputs.MAX_TTL_SECONDS);
    }

    /** Java's clients name the map's class among its keys. */
    private static SortedMap<String, String> pairs(JsonNode map) {
        SortedMap<String, String> pairs = new TreeMap<>();
        map.forEachEntry((key, value) -> {
            if (isScalar(value) && !key.equals("@class")) {
                pairs.put(wellFormed(key), wellFormed(value.asString()));
            }
        });
        return pairs;
    }

    private static String required(JsonNode object, String field) {
        String text = text(object, field);
        if (text.isEmpty()) {
            throw Refusal.missing(field);
        }
        return text;
    }

    private static String text(JsonNode object, String field) {
        JsonNode value = object.path(field);
        return isScalar(value) ? wellFormed(value.asString()).strip() : "";
    }

    private static boolean isScalar(JsonNode value) {
        return value.isString() || value.isNumber() || value.isBoolean();
    }

    /** Half of a surrogate pair could not be stored. */
    private static String wellFormed(String text) {
        return new String(text.getBytes(UTF_8), UTF_8);
    }
}
