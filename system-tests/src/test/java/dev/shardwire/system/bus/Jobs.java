package dev.shardwire.system.bus;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.TestSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The frames and calls of the queue {@code work}, whose pattern is {@code job.*}. Its members have the label {@code w}. */
final class Jobs {
    private Jobs() {}

    /** @param options names, each followed by its value */
    static Map<String, Object> member(String bus, Object... options) {
        Map<String, Object> frame =
                new HashMap<>(Map.of("type", "subscribe", "sub", "w", "bus", bus, "pattern", "job.*", "queue", "work"));
        for (int i = 0; i < options.length; i += 2) {
            frame.put((String) options[i], options[i + 1]);
        }
        return frame;
    }

    /** Makes the queue, and leaves it without a member. */
    static void open(Http http, String bus, Object... options) {
        try (TestSocket socket = http.socket("/v1/ws")) {
            socket.ok(member(bus, options));
            socket.ok(Map.of("type", "unsubscribe", "sub", "w"));
        }
    }

    /** Publishes jobs whose data are these numbers, and returns their ids. */
    static List<String> publish(Http http, String bus, int from, int until) {
        List<?> jobs = IntStream.range(from, until)
                .mapToObj(n -> Map.of("bus", bus, "topic", "job.a", "data", n))
                .toList();
        return Ship.texts(http.post("/v1/messages", jobs).expect(202).json(), "id");
    }

    static Map<String, Object> step(String type, JsonNode job) {
        return Map.of("type", type, "sub", job.path("sub"), "id", job.path("id"), "attempt", job.path("attempt"));
    }

    /** The bus's first queue. */
    static JsonNode shown(Http http, String bus) {
        return http.get("/v1/queues?bus=" + bus).expect(200).json().at("/queues/0");
    }

    /** The next ones, each as its data and its attempt. */
    static List<String> next(TestSocket socket, int count) {
        return socket.await("message", count).stream().map(Jobs::describe).toList();
    }

    static String describe(JsonNode job) {
        return job.path("data") + "#" + job.path("attempt");
    }

    /** The next notices, each as its reason and its id. */
    static List<String> dropped(TestSocket socket, int count) {
        return socket.await("message", count).stream()
                .map(notice -> notice.at("/data/reason").asString() + " "
                        + notice.at("/data/id").asString())
                .toList();
    }

    static List<String> each(String reason, List<String> ids) {
        return ids.stream().map(id -> reason + " " + id).toList();
    }
}
