package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Tries a service's examples in the order in which Swagger UI shows them. */
record SwaggerExamples(Http http) {
    /** Returns how many operations it tried. */
    int tryAll() {
        JsonNode api = http.get("/v3/api-docs").expect(200).json();
        int tried = 0;
        for (String tag : texts(api.path("tags"), "name")) {
            for (Map.Entry<String, JsonNode> path : api.path("paths").properties()) {
                for (Map.Entry<String, JsonNode> operation : path.getValue().properties()) {
                    if (operation.getValue().at("/tags/0").asString().equals(tag)) {
                        tryExamples(operation.getKey(), path.getKey(), operation.getValue());
                        tried++;
                    }
                }
            }
        }
        return tried;
    }

    private void tryExamples(String method, String path, JsonNode operation) {
        String url = path + "?";
        for (JsonNode parameter : operation.path("parameters")) {
            JsonNode example = parameter.has("example") ? parameter.path("example") : parameter.at("/schema/default");
            if (!example.isMissingNode()) {
                String name = parameter.path("name").asString();
                String value = Http.escape(example.asString());
                url = url.contains("{" + name + "}")
                        ? url.replace("{" + name + "}", value)
                        : url + name + "=" + value + "&";
            }
        }
        JsonNode content = operation.at("/requestBody/content/application~1json");
        List<String> bodies = new ArrayList<>();
        content.path("examples")
                .forEach(example -> bodies.add(example.path("value").toString()));
        if (bodies.isEmpty()) {
            bodies.add(content.has("example") ? content.path("example").toString() : null);
        }
        for (String body : bodies) {
            Reply reply = path.equals("/v1/requests")
                    ? callWithResponder(path, body)
                    : http.send(method.toUpperCase(Locale.ROOT), url.substring(0, url.length() - 1), body);
            assertThat(reply.status())
                    .as("%s: %s", reply.request(), reply.body())
                    .isBetween(200, 299);
            assertThat(operation.path("responses").has(Integer.toString(reply.status())))
                    .as(reply.request())
                    .isTrue();
        }
    }

    /** A responder is a socket, which Swagger UI cannot open. */
    private Reply callWithResponder(String path, String body) {
        try (TestSocket responder = http.socket("/v1/ws")) {
            responder.ok(Map.of("type", "serve", "sub", "shop", "bus", "/ship"));
            var reply = http.sendAsync("POST", path, body);
            Ship.echo(responder);
            return reply.join();
        }
    }
}
