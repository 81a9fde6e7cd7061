package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** The base of scenarios that share two healthy gateways, with limits small enough to reach. */
abstract class TwoGateways {
    @RegisterExtension
    final Peers peers = new Peers();

    final Suite suite;
    final Service first;
    final Service second;

    TwoGateways(Suite suite) {
        this.suite = suite;
        first = suite.gateway(0);
        second = suite.gateway(1);
    }

    String newBus(String parent) {
        String path = parent + "/" + UUID.randomUUID();
        suite.bus(0).http().post("/v1/buses", Map.of("path", path)).expect(201);
        return path;
    }

    static String groupUrl(String path) {
        return "/v1/groups/" + Http.escape(path);
    }

    static String memberUrl(String path, String peer) {
        return groupUrl(path) + "/members/" + Http.escape(peer);
    }

    double total(String metric, String... labels) {
        return first.metric(metric, labels) + second.metric(metric, labels);
    }

    static List<String> texts(JsonNode messages, String field) {
        return messages.valueStream()
                .map(message -> message.get(field).asString())
                .toList();
    }
}
