package dev.shardwire.system.naming;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.system.shared.Polling;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.JsonNode;

/** The words that the naming tests are told in. */
final class Naming {
    /** Twice the longest that a client waits between two tries. */
    static final Duration GRACE = Duration.ofSeconds(4);

    static final Duration LINGER = Duration.ofSeconds(2);
    static final Duration PATIENCE = Duration.ofSeconds(30);
    static final String ADDRESS = "10.0.0.7:7000";

    private Naming() {}

    static Service replica() {
        return Service.of(Jar.NAMING).jvmFlags("-Xmx256m").set("shardwire.naming.grace", GRACE);
    }

    static String path(String service, String id) {
        return "/v1/services/" + service + "/instances/" + id;
    }

    static Reply put(Http http, String service, String id, int ttlSeconds) {
        return http.put(path(service, id), Map.of("addresses", List.of(ADDRESS), "ttlSeconds", ttlSeconds));
    }

    static Map<String, Object> entry(String service, String id) {
        return Map.of("service", service, "id", id, "addresses", List.of(ADDRESS));
    }

    static Map<String, Object> register(String service, String id) {
        return with(entry(service, id), "type", "register");
    }

    /** A hello that watches nothing, and lists these entries. */
    static Map<String, Object> hello(String session, int attempt, List<Map<String, Object>> entries) {
        return Map.of("type", "hello", "session", session, "attempt", attempt, "watch", List.of(), "register", entries);
    }

    static Map<String, Object> with(Map<String, Object> fields, String name, Object value) {
        Map<String, Object> more = new HashMap<>(fields);
        more.put(name, value);
        return more;
    }

    /** An open socket that owns one entry. */
    static TestSocket owner(Http http, String service, String id) {
        TestSocket socket = http.socket("/v1/ws");
        socket.ok(hello(service + "-" + id, 1, List.of(entry(service, id))));
        return socket;
    }

    static List<String> texts(JsonNode array, String field) {
        return array.valueStream().map(item -> item.get(field).asString()).toList();
    }

    static List<String> ids(Http http, String service) {
        return texts(http.get("/v1/services/" + service).expect(200).json().get("instances"), "id");
    }

    /** Each as {@code id:reason}, newest first. */
    static List<String> tombstones(Http http, String service) {
        return http.get("/v1/tombstones?service=" + service)
                .expect(200)
                .json()
                .get("tombstones")
                .valueStream()
                .map(tombstone -> tombstone.get("id").asString() + ":"
                        + tombstone.get("reason").asString())
                .toList();
    }

    static JsonNode status(Service replica) {
        return replica.http().get("/v1/status").expect(200).json();
    }

    static Cursor cursor(JsonNode node) {
        return new Cursor(node.get("epoch").asString(), node.get("revision").asLong());
    }

    static JsonNode changes(Http http, Cursor since, String service) {
        return http.get("/v1/changes?epoch=%s&revision=%d&service=%s"
                        .formatted(since.epoch(), since.revision(), service))
                .expect(200)
                .json();
    }

    /** A 404 needs a round trip to Redis. */
    static void awaitInTouch(Service... replicas) {
        for (Service replica : replicas) {
            eventually(() -> replica.http().get(path("nobody", "here")).expect(404));
        }
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Polling.SLOWING)
                .untilAsserted(assertion);
    }

    /** Lets a fault last, or a deadline pass, while something must stay true. */
    static void throughout(Duration period, ThrowingRunnable assertion) {
        Awaitility.await()
                .during(period)
                .atMost(period.plus(PATIENCE))
                .pollDelay(Duration.ZERO)
                .failFast(assertion)
                .until(() -> true);
    }

    static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(PATIENCE.toSeconds(), SECONDS).join();
    }
}
