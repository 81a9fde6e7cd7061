package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** The base of scenarios that share two healthy gateways, with limits small enough to reach. */
abstract class TwoGateways {
    static final int MAX_INBOX_MESSAGES = 300;
    static final int MAX_INBOX_BYTES = 2 << 20;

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

    static Suite start() {
        return Suite.of(1, 1, 2)
                .set(Jar.GATEWAY, "shardwire.gateway.throttle.bytes-per-second", 0)
                .set(Jar.GATEWAY, "shardwire.gateway.bags.timeout", "2s")
                .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-messages", MAX_INBOX_MESSAGES)
                .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-size", MAX_INBOX_BYTES + "B")
                .start()
                .awaitRegistered();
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
