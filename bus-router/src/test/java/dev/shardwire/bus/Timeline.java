package dev.shardwire.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.api.JsonEncoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What became of a scenario's simulated messages, as lines that tests compare. */
final class Timeline {
    private Timeline() {}

    /** Each line is a topic or the reason for a drop, the bus, and the time in milliseconds. */
    static List<String> of(Scenario scenario) {
        List<String> lines = new ArrayList<>();
        for (LoggedMessage message : scenario.logged()) {
            Envelope envelope = message.envelope();
            String at = " " + JsonEncoder.millis(envelope.atMicros());
            if (message.isArrival()) {
                ((Audience.Buses) envelope.audience())
                        .paths()
                        .forEach(bus -> lines.add(envelope.topic() + " " + bus + at));
            } else if (envelope.isTimed()) {
                JsonNode drop = Json.MAPPER.readTree(new String(message.data(), UTF_8));
                lines.add(drop.get("reason").asString() + " " + drop.get("bus").asString() + at);
            }
        }
        return lines;
    }

    static double millisOf(String line) {
        return Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1));
    }
}
