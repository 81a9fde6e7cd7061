package dev.shardwire.bus.mqtt.mapping;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.wire.json.RawJson;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON stays JSON, and any other payload becomes bytes as our clients write them. */
public final class Payloads {
    private static final Pattern BYTES = Pattern.compile("\\{\\s*+\"\\$bytes\"\\s*+:\\s*+\"([^\"]*+)\"\\s*+}");

    private Payloads() {}

    public static byte[] asBytes(byte[] payload) {
        return RawJson.of(payload).bytes();
    }

    /** @param mqtt null for a message from a bus's own clients */
    public static byte[] of(byte[] data, @Nullable MqttFields mqtt) {
        if (mqtt != null ? !mqtt.isBytes() : !mayBeBytes(data)) {
            return data;
        }
        Matcher bytes = BYTES.matcher(new String(data, ISO_8859_1));
        try {
            // Some writers of JSON escape every slash.
            return bytes.matches() ? Base64.getDecoder().decode(bytes.group(1).replace("\\/", "/")) : data;
        } catch (IllegalArgumentException notBase64) {
            return data;
        }
    }

    private static boolean mayBeBytes(byte[] data) {
        int at = 1;
        while (at < data.length && data[at] <= ' ') {
            at++;
        }
        return data[0] == '{' && at + 1 < data.length && data[at + 1] == '$';
    }
}
