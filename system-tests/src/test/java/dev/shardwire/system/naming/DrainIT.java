package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.ADDRESS;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@SharedSuite(Setup.LOCAL_MODE)
class DrainIT {
    private static final String DRAIN = "{\"status\":\"draining\"}";

    private final Suite suite;
    private final Http http;

    DrainIT(Suite suite) {
        this.suite = suite;
        http = suite.naming(0).http();
    }

    @Test
    void aDrainChangesOnlyTheStatusAndOutlastsRenewalsAndACopyThatIsPutBack() {
        String path = path("drained", "1");
        String own = "{\"addresses\":[\"a:1\"],\"metadata\":{\"region\":\"eu\"},\"unique\":true}";
        http.patch(path, DRAIN).expect(404);
        http.put(path, own).expect(201);
        assertThat(http.patch(path, "{}").expect(400).body()).contains("status");
        assertThat(http.patch(path, "{\"status\":\"down\"}").expect(400).body()).contains("draining");

        JsonNode drained = http.patch(path, DRAIN).expect(200).json();

        assertThat(drained.toString())
                .contains(
                        "\"metadata\":{\"region\":\"eu\"},\"status\":\"draining\",\"statusOverride\":\"draining\",\"ownStatus\":\"up\",\"ttlSeconds\":30");
        JsonNode renewed = http.put(path, own).expect(200).json();
        for (JsonNode answer : List.of(drained, renewed)) {
            http.put(path, answer).expect(200);
        }
        assertThat(suite.naming(1).http().get(path).json().toString()).isEqualTo(drained.toString());
        assertThat(ids(http, "drained?status=up")).isEmpty();
        assertThat(http.put(path("drained", "2"), drained).expect(400).body()).contains("the path says");

        JsonNode ended = http.patch(path, "{\"status\":null}").expect(200).json();
        assertThat(ended.get("status").asString()).isEqualTo("up");
        assertThat(ended.has("statusOverride")).isFalse();
        http.delete(path).expect(204);
    }

    @Test
    void aSocketsEntryNeverBecomesPermanent() {
        String path = path("ghosts", "1");
        ObjectNode copy;
        try (TestSocket owner = owner(http, "ghosts", "1")) {
            copy = (ObjectNode) http.get(path).expect(200).json();

            http.put(path, copy).expect(200);
            put(http, "ghosts", "1", 0).expect(200);
            assertThat(http.put(path, copy.deepCopy().put("status", "draining"))
                            .expect(409)
                            .body())
                    .contains("PATCH");
            owner.ok(Map.of("type", "unregister", "service", "ghosts", "id", "1"));
        }

        assertThat(http.put(path, copy).expect(409).code()).isEqualTo("not-permanent");
        http.get(path).expect(404);
    }

    @Test
    void theJavaClientDrainsAndAnOwnerOnAnotherReplicaIsToldOnceWithoutWatching() {
        List<String> told = new CopyOnWriteArrayList<>();
        NamingListener listener = new NamingListener() {
            @Override
            public void onOverridden(InstanceId id, Status status) {
                told.add(id + " " + status);
            }
        };
        Registration server = Registration.of("told", "a/b é", ADDRESS);
        try (NamingClient owner = client(1).listener(listener).start();
                NamingClient operator = client(0).start()) {
            get(owner.register(server));

            assertThat(get(operator.drain("told", server.id())).ownStatus()).isEqualTo(Status.UP);
            eventually(() -> assertThat(told).containsExactly("told/a/b é DRAINING"));
            get(owner.register(server.withMetadata(Map.of("players", "3"))));
            assertThat(get(operator.lookup("told", server.id())).orElseThrow().status())
                    .isEqualTo(Status.DRAINING);

            assertThat(get(operator.undrain("told", server.id())).status()).isEqualTo(Status.UP);
            eventually(() -> assertThat(told).containsExactly("told/a/b é DRAINING", "told/a/b é null"));
        }
    }

    private NamingClient.Builder client(int replica) {
        return NamingClient.to(URI.create(suite.naming(replica).url())).watch();
    }
}
