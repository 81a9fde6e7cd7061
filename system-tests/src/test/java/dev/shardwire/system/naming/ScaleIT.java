package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.ADDRESS;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** With the default grace, on a 256 MiB heap. */
class ScaleIT {
    private static final int CLIENTS = 1_000;
    private static final int PEERS = 50_000;

    @AutoClose
    final TestRedis redis = TestRedis.start();

    @AutoClose
    final Service naming =
            Service.of(Jar.NAMING).jvmFlags("-Xmx256m").redis(redis).start();

    @Test
    void aThousandClientsReconnectInsideTheGrace() {
        List<NamingClient> clients = new ArrayList<>();
        try (Witness witness = Witness.watching("zone", naming.url())) {
            List<CompletableFuture<Cursor>> registrations = new ArrayList<>();
            for (int i = 0; i < CLIENTS; i++) {
                // A view for each would not fit this process.
                List<String> watched = i % 10 == 0 ? List.of("zone") : List.of();
                NamingClient client = Witness.to(naming.url()).watch(watched).start();
                clients.add(client);
                registrations.add(client.register(Registration.of("zone", "z" + i, ADDRESS)));
            }
            registrations.forEach(Naming::get);
            witness.settleOn(
                    "zone", IntStream.range(0, CLIENTS).mapToObj(i -> "z" + i).toArray(String[]::new));

            naming.kill();
            redis.empty();
            witness.awaitCurrentIn(cursor(status(naming.start())).epoch());

            eventually(() -> assertThat(IntStream.range(0, CLIENTS))
                    .noneMatch(i -> witness.client.view().isUnconfirmed("zone", "z" + i)));
            assertThat(witness.events()).isEmpty();
        } finally {
            clients.stream().map(NamingClient::closeAsync).toList().forEach(Naming::get);
        }
    }

    @Test
    void fiftyThousandEntriesOfOneSessionReachASlowReaderAndSurviveAnEmptiedRedis() {
        try (FaultyProxy slowLink = FaultyProxy.to(naming.port());
                FaultyProxy gatewayLink = FaultyProxy.to(naming.port());
                Witness gateway = Witness.of(Witness.to(gatewayLink.url()).watch())) {
            IntStream.range(0, PEERS)
                    .mapToObj(i -> gateway.client.register(Registration.of("p2p-peer", "peer-" + i, ADDRESS)))
                    .toList()
                    .forEach(Naming::get);

            slowLink.slowDown(4 << 20);
            try (NamingClient reader =
                    Witness.to(slowLink.url()).watch("p2p-peer").start()) {
                for (int i = 0; !reader.ready().isDone() && i < 1_000; i++) {
                    get(gateway.client.unregister("p2p-peer", "peer-" + i));
                    gateway.register("p2p-peer", "peer-" + i);
                }
                get(reader.ready());
                gateway.register("p2p-peer", "last");
                eventually(
                        () -> assertThat(reader.view().find("p2p-peer", "last")).isPresent());
                assertThat(reader.view().instances("p2p-peer")).hasSize(PEERS + 1);
            }
            assertThat(naming.metric("shardwire_dropped_total")).isZero();

            gatewayLink.refuse();
            CompletableFuture<Void> left = gateway.client.unregister("p2p-peer", "last");
            String epoch = cursor(status(naming)).epoch();
            redis.empty();
            gatewayLink.heal();
            get(left);
            eventually(() -> {
                JsonNode services = naming.http().get("/v1/services").json();
                assertThat(cursor(services).epoch()).isNotEqualTo(epoch);
                assertThat(services.at("/services/0/instances").asInt(0)).isEqualTo(PEERS);
            });
        }
    }
}
