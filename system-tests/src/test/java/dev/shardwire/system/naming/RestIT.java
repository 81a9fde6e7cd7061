package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.changes;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.texts;
import static dev.shardwire.system.naming.Naming.tombstones;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@SharedSuite(Setup.LOCAL_MODE)
class RestIT {
    private final TestRedis redis;
    private final Service naming;
    private final Http http;

    RestIT(Suite suite) {
        redis = suite.redis();
        naming = suite.naming(0);
        http = naming.http();
    }

    @Test
    void aPutRegistersARepeatRenewsAndADeleteLeavesATombstone() {
        JsonNode created = http.put(path("world", "z1"), "{\"addresses\":[\"10.0.0.7:7000\"]}")
                .expect(201)
                .json();
        assertThat(created.get("ttlSeconds").asInt()).isEqualTo(30);
        assertThat(created.get("status").asString()).isEqualTo("up");
        assertThat(Instant.parse(created.get("expiresAt").asString())).isAfter(Instant.now());

        assertThat(cursor(put(http, "world", "z1", 30).expect(200).json())).isEqualTo(cursor(created));
        assertThat(cursor(http.get(path("world", "z1")).expect(200).json())).isEqualTo(cursor(created));
        JsonNode forEver = put(http, "world", "z1", 0).expect(200).json();
        assertThat(cursor(forEver)).isGreaterThan(cursor(created));
        assertThat(forEver.get("expiresAt").isNull()).isTrue();
        assertThat(http.get("/v1/services").json().get("services").toString())
                .contains("{\"name\":\"world\",\"instances\":1}");

        http.delete(path("world", "z1")).expect(204);
        http.delete(path("world", "z1")).expect(404);
        http.get(path("world", "z1")).expect(404);
        assertThat(tombstones(http, "world")).containsExactly("z1:unregistered");
        assertThat(redis.text("HGET", "shardwire:{naming}:v1:tombstones", "world\u001fz1"))
                .contains("UNREGISTERED");
    }

    @Test
    void aLeaseThatIsNotRenewedExpires() {
        long start = System.nanoTime();
        put(http, "leased", "brief", 1).expect(201);
        put(http, "leased", "lasting", 0).expect(201);
        eventually(() -> assertThat(tombstones(http, "leased")).containsExactly("brief:expired"));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(990));
        assertThat(ids(http, "leased")).containsExactly("lasting");
    }

    @Test
    void listingsAreFilteredByStatusAndMetadata() {
        http.put(path("shop", "a"), "{\"addresses\":[],\"metadata\":{\"région\":\"eu,west\",\"v\":2}}")
                .expect(201);
        http.put(path("shop", "b"), "{\"addresses\":[],\"metadata\":{\"v\":\"2\"},\"status\":\"Draining\"}")
                .expect(201);
        assertThat(ids(http, "shop?status=DRAINING")).containsExactly("b");
        assertThat(ids(http, "shop?metadata=v=2")).containsExactly("a", "b");
        assertThat(ids(http, "shop?metadata=région=eu,west")).containsExactly("a");
        assertThat(ids(http, "shop?metadata=v=2&metadata=région=us")).isEmpty();
        assertThat(ids(http, "shop?metadata")).containsExactly("a", "b");
        assertThat(ids(http, "shop?metadata&metadata=région=eu,west")).containsExactly("a");
        assertThat(http.get("/v1/changes?service&service=shop").expect(200).body())
                .contains("eu,west");
        assertThat(http.get("/v1/services/shop?status=down").expect(400).body()).contains("draining");
        assertThat(http.get("/v1/services/shop?metadata=eu").expect(400).body()).contains("key=value");
    }

    @Test
    void aUniqueServiceHasOneInstanceWhicheverCameFirst() {
        String unique = "{\"addresses\":[],\"unique\":true}";
        http.put(path("auction", "first"), unique).expect(201);
        http.put(path("auction", "first"), unique).expect(200);
        assertThat(put(http, "auction", "second", 0).expect(409).code()).isEqualTo("not-unique");
        http.delete(path("auction", "first")).expect(204);
        put(http, "auction", "second", 0).expect(201);
        http.put(path("auction", "first"), unique).expect(409);
    }

    @Test
    void namesInAnyScriptAreComparedAfterNormalising() {
        put(http, "区域", "E\u0301owyn", 0).expect(201);
        put(http, "区域", "Éowyn", 0).expect(200);
        put(http, "区域", Http.escape("a/b \"<c>\""), 0).expect(201);
        assertThat(ids(http, "区域")).containsExactly("a/b \"<c>\"", "Éowyn");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                   | addresses
            {"addresses": "a:1"}                                 | addresses
            {"addresses": ["localhost"]}                         | addresses[0]
            {"addresses": ["a:1", "a:70000"]}                    | addresses[1]
            {"addresses": ["http://a:0/"]}                       | addresses[0]
            {"addresses": ["10.0.0.7:80/path"]}                  | addresses[0]
            {"addresses": [null]}                                | addresses[0]
            {"addresses": [], "ttl": 3}                          | ttl
            {"addresses": [], "ttlSeconds": -1}                  | ttlSeconds
            {"addresses": [], "status": "down"}                  | status
            {"addresses": [], "metadata": {"a": {"b": 1}}}       | metadata.a
            {"addresses": [], "metadata": {"a": "\\ud800"}}      | metadata.a
            {"addresses": [], "metadata": {"": "x"}}             | metadata
            """)
    void aBadRegistrationNamesItsFieldAndChangesNothing(String body, String field) {
        Reply reply = http.put(path("bad", "b"), body).expect(400);
        assertThat(reply.json().get("detail").asString()).contains(field);
        assertThat(ids(http, "bad")).isEmpty();
    }

    @Test
    void anOversizedEntryIsRefused() {
        Map<String, Object> body = Map.of("addresses", List.of(), "metadata", Map.of("blob", "x".repeat(17_000)));
        assertThat(http.put(path("big", "b"), body).expect(413).code()).isEqualTo("too-large");
    }

    @Test
    void theFeedGivesASnapshotThenDeltasAndWaitsForThem() {
        put(http, "mail", "m1", 0).expect(201);
        JsonNode snapshot = http.get("/v1/changes?service=mail,chat").json();
        assertThat(snapshot.get("mode").asString()).isEqualTo("snapshot");
        assertThat(texts(snapshot.get("entries"), "id")).containsExactly("m1");
        Cursor cursor = cursor(snapshot);

        String since = "/v1/changes?service=mail&epoch=" + cursor.epoch() + "&revision=" + cursor.revision();
        assertThat(http.get(since + "&wait=0.1").json().get("entries")).isEmpty();
        CompletableFuture<Reply> poll = http.sendAsync("GET", since + "&wait=20", null);
        put(http, "unwatched", "u1", 0).expect(201);
        http.delete(path("mail", "m1")).expect(204);
        JsonNode delta = get(poll).json();
        assertThat(delta.get("mode").asString()).isEqualTo("delta");
        assertThat(texts(delta.get("tombstones"), "id")).containsExactly("m1");

        for (Cursor unknown : List.of(new Cursor("another", 0), new Cursor(cursor.epoch(), 1 << 30))) {
            assertThat(changes(http, unknown, "mail").get("mode").asString()).isEqualTo("snapshot");
        }
    }

    @Test
    void anEventStreamResumesFromItsLastId() {
        String lastId;
        try (EventStream events = http.events("/v1/changes?service=guild")) {
            assertThat(events.next().json().get("mode").asString()).isEqualTo("snapshot");
            put(http, "guild", "g1", 0).expect(201);
            lastId = events.next().id();
        }
        put(http, "guild", "g2", 0).expect(201);
        try (EventStream events = http.header("Last-Event-ID", lastId).events("/v1/changes?service=guild")) {
            assertThat(texts(events.next().json().get("entries"), "id")).containsExactly("g2");
        }
    }

    @Test
    void peersAreFollowedOnlyByThoseWhoNameThem() {
        http.put(path("p2p-peer", "Frodo"), "{\"addresses\":[]}").expect(201);
        assertThat(texts(http.get("/v1/changes").json().get("entries"), "id")).doesNotContain("Frodo");
        JsonNode peers = http.get("/v1/changes?service=p2p-peer").json().get("entries");
        assertThat(texts(peers, "id")).containsOnlyOnce("Frodo");
        assertThat(texts(peers, "service")).containsOnly("p2p-peer");

        http.delete(path("p2p-peer", "Frodo")).expect(204);
    }

    @Test
    void prometheusGetsEachInstanceAndTheReplicasThemselves() {
        http.put(
                        path("scraped", "s1"),
                        "{\"addresses\":[\"unix:/run/s\",\" https://me@s_1:8443/x \"],\"metadata\":{\"a-b\":\"c\"}}")
                .expect(201);
        JsonNode group = http.get("/v1/prometheus/targets?service=scraped")
                .expect(200)
                .json()
                .get(0);
        assertThat(group.get("targets").get(0).asString()).isEqualTo("s_1:8443");
        assertThat(group.at("/labels/__scheme__").asString()).isEqualTo("https");
        assertThat(group.at("/labels/__meta_shardwire_metadata_a_b").asString()).isEqualTo("c");
        eventually(() -> assertThat(http.get("/v1/prometheus/targets").body()).contains(":" + naming.port()));
    }

    @Test
    void metersCountSyncsAndRemovals() {
        double snapshots = naming.metric("shardwire_naming_syncs_total", "mode", "snapshot");
        double removals = naming.metric("shardwire_naming_removals_total", "reason", "unregistered");
        http.get("/v1/changes").expect(200);
        put(http, "metered", "m", 0).expect(201);
        http.delete(path("metered", "m")).expect(204);
        assertThat(naming.metric("shardwire_naming_syncs_total", "mode", "snapshot"))
                .isEqualTo(snapshots + 1);
        assertThat(naming.metric("shardwire_naming_removals_total", "reason", "unregistered"))
                .isEqualTo(removals + 1);
        eventually(
                () -> assertThat(naming.metric("shardwire_naming_tombstones")).isPositive());
        assertThat(naming.log()).doesNotContain("WARN", "ERROR");
    }

    @Test
    void swaggerUiExamplesWorkFromTopToBottom() {
        JsonNode api = http.get("/v3/api-docs").expect(200).json();
        List<String> tried = new ArrayList<>();
        for (String tag : texts(api.get("tags"), "name")) {
            api.get("paths")
                    .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                        if (operation.at("/tags/0").asString().equals(tag)) {
                            tried.add(tryExample(method.toUpperCase(Locale.ROOT), path, operation));
                        }
                    }));
        }
        assertThat(tried).hasSize(10);
    }

    private String tryExample(String method, String template, JsonNode operation) {
        String path = template;
        for (JsonNode parameter : operation.path("parameters")) {
            path = path.replace(
                    "{" + parameter.get("name").asString() + "}",
                    parameter.path("example").asString(""));
        }
        JsonNode body = operation.at("/requestBody/content/application~1json/example");
        Reply reply = http.send(method, path, body.isMissingNode() ? null : body.toString());
        assertThat(reply.status()).as(reply.toString()).isBetween(200, 204);
        assertThat(operation.get("responses").has(String.valueOf(reply.status())))
                .isTrue();
        return method + " " + path;
    }
}
