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
