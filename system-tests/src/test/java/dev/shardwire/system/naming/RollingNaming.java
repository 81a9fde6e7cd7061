package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.LINGER;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The naming service's part of {@code RollingRestartIT}. Nobody else may change the registry meanwhile. */
public record RollingNaming(Suite suite) {
    /** Restarts both replicas, which must change nothing, fire no listener and cost clients only deltas. */
    public void restartUnnoticed(Consumer<Service> restart) {
        put(http(0), "realm", "leased", 600).expect(201);
        List<Witness> clients = IntStream.range(0, 4)
                .mapToObj(i -> witness().register("realm", "r" + i))
                .toList();
        try {
            clients.forEach(client -> client.settleOn("realm", "leased", "r0", "r1", "r2", "r3"));
            // A 404 needs a round trip to Redis, so the status after it is current.
            eventually(() -> http(0).get(path("nobody", "here")).expect(404));
            Cursor before = cursor(status(0));

            suite.replicas(Jar.NAMING).forEach(restart);

            clients.forEach(client -> client.awaitCurrentIn(before.epoch()));
            throughout(
                    LINGER.plusMillis(300), () -> assertThat(cursor(status(1))).isEqualTo(before));
            assertThat(status(1).get("replicas").asInt()).isEqualTo(2);
            for (Witness client : clients) {
                assertThat(client.events()).isEmpty();
                assertThat(client.syncs()).containsOnly(Sync.Mode.DELTA);
            }
        } finally {
            clients.forEach(Witness::close);
        }
    }

    private Witness witness() {
        return Witness.of(Witness.to(suite.naming(0).url(), suite.naming(1).url())
                .token(suite.tokens()::admin)
                .watch("realm"));
    }

    private JsonNode status(int replica) {
        return http(replica).get("/v1/status").expect(200).json();
    }

    private Http http(int replica) {
        return suite.naming(replica).http().token(suite.tokens().admin());
    }
}
