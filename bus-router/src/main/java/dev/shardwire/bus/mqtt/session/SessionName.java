package dev.shardwire.bus.mqtt.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/**
 * Each subject has client ids of its own on each bus, so nobody can take another's session over, or keep an id from them.
 *
 * @param subject empty for none
 */
public record SessionName(String busId, String clientId, String subject) {
    static SessionName parse(String text) {
        String[] parts = text.split("\n", 3);
        return new SessionName(parts[0], URLDecoder.decode(parts[1], UTF_8), parts[2]);
    }

    /** What the names on a bus begin with, or those of one client id there. */
    static String start(String busId, @Nullable String clientId) {
        return busId + '\n' + (clientId == null ? "" : URLEncoder.encode(clientId, UTF_8) + '\n');
    }

    /** As Redis knows it. */
    String text() {
        return start(busId, clientId) + subject;
    }

    public String queueName() {
        return "$session/" + URLEncoder.encode(clientId, UTF_8);
    }
}
