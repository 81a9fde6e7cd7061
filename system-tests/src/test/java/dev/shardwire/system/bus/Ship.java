package dev.shardwire.system.bus;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.TestSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import tools.jackson.databind.JsonNode;

/** A tree of its own for one test, so that tests can share routers. Paths here are relative to its root. */
final class Ship {
    private static final AtomicInteger LAUNCHED = new AtomicInteger();

    private final String root = "/ship" + LAUNCHED.incrementAndGet();
    private final Http http;

    private Ship(Http http) {
        this.http = http;
    }

    static Ship with(Http http, String... buses) {
        Ship ship = new Ship(http);
        for (String bus : buses) {
            http.post("/v1/buses", Map.of("path", ship.path(bus))).expect(201);
        }
        return ship;
    }

    /** The root, with B (C, D) and E (F, G) below it. */
    static Ship sevenBuses(Http http) {
        return with(http, "/B/C", "/B/D", "/E/F", "/E/G");
    }

    static List<String> texts(Iterable<JsonNode> nodes, String field) {
        return StreamSupport.stream(nodes.spliterator(), false)
                .map(node -> node.path(field).asString())
                .toList();
    }

    static Map<String, Object> plus(Map<String, Object> fields, String name, Object value) {
        Map<String, Object> more = new HashMap<>(fields);
        more.put(name, value);
        return more;
    }

    String path(String bus) {
        return root + bus;
    }

    String url(String bus) {
        return "/v1/buses/" + Http.escape(path(bus));
    }

    String id(String bus) {
        return http.get(url(bus)).expect(200).json().path("id").asString();
    }

    Ship bandwidth(String bus, double bandwidth) {
        http.patch(url(bus), Map.of("bandwidth", bandwidth)).expect(200);
        return this;
    }

    Map<String, Object> message(String bus, String topic, Object data) {
        return Map.of("bus", path(bus), "topic", topic, "data", data);
    }

    Map<String, Object> simulated(String bus, double size) {
        return plus(message(bus, "telemetry", size), "size", size);
    }

    String publish(Map<String, Object> message) {
        return http.post("/v1/messages", message).expect(202).json().path("id").asString();
    }

    String publish(String bus, String topic, Object data) {
        return publish(message(bus, topic, data));
    }

    /** The frame that subscribes, under the bus's relative path as its label. */
    Map<String, Object> subscription(String bus, String pattern) {
        return Map.of("type", "subscribe", "sub", "on" + bus, "bus", path(bus), "pattern", pattern);
    }

    String subscribe(TestSocket socket, String bus, String pattern) {
        return socket.ok(subscription(bus, pattern)).path("cursor").asString();
    }

    Map<String, Object> transientPublish(String bus, String topic, Object data) {
        return plus(plus(message(bus, topic, data), "transient", true), "type", "publish");
    }

    /** The frame that serves, under the same label as {@link #subscription}. */
    Map<String, Object> serving(String bus, String pattern) {
        return plus(subscription(bus, pattern), "type", "serve");
    }

    /** A new socket of that router, as a responder. */
    TestSocket serve(Http router, String bus, String pattern) {
        TestSocket socket = router.socket("/v1/ws");
        socket.ok(serving(bus, pattern));
        return socket;
    }

    /** The frame of a call that waits as long as it can, with the number as its {@code ref} and its data. */
    Map<String, Object> call(String bus, String topic, int number) {
        return Map.of(
                "type",
                "request",
                "ref",
                number,
                "bus",
                path(bus),
                "topic",
                topic,
                "data",
                number,
                "timeoutMs",
                60_000);
    }

    static Map<String, Object> replyTo(JsonNode request) {
        return Map.of("type", "reply", "id", request.path("id"), "data", request.path("data"));
    }

    /** Answers the responder's next request with its own data, and returns it. */
    static JsonNode echo(TestSocket responder) {
        JsonNode request = responder.await("request");
        responder.send(replyTo(request));
        return request;
    }

    String feedUrl(String bus, String query) {
        return "/v1/messages?bus=" + Http.escape(path(bus)) + query;
    }

    JsonNode feed(String bus, String query) {
        return http.get(feedUrl(bus, query)).expect(200).json();
    }

    JsonNode trace(String id) {
        return http.get("/v1/messages/" + id).expect(200).json();
    }

    JsonNode landed(String id) {
        Await.until(id + " to land", () -> trace(id).path("pending").isEmpty());
        return trace(id);
    }
}
