package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.PacketPeer.packet;
import static dev.shardwire.system.gateway.Peers.PacketPeer.packetsOf;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.system.gateway.Peers.Peer;
import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Runs the scenarios that break nothing, on one set of processes. */
class GatewayIT {
    @AutoClose
    static final Suite suite = TwoGateways.start();

    @Nested
    class Delivery extends DeliveryScenarios {
        Delivery() {
            super(GatewayIT.suite);
        }
    }

    @Nested
    class Packets extends PacketScenarios {
        Packets() {
            super(GatewayIT.suite);
        }
    }

    @Nested
    class Hosting extends HostingScenarios {
        Hosting() {
            super(GatewayIT.suite);
        }
    }

    @Nested
    class Groups extends GroupScenarios {
        Groups() {
            super(GatewayIT.suite);
        }
    }

    @Nested
    class Api extends ApiScenarios {
        Api() {
            super(GatewayIT.suite);
        }
    }
}
