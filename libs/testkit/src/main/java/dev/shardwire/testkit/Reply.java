package dev.shardwire.testkit;

import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import tools.jackson.databind.JsonNode;

/** An HTTP response. */
public record Reply(String request, int status, HttpHeaders headers, String body) {
    static Reply of(HttpResponse<?> response, String body) {
        return new Reply(response.request().toString(), response.statusCode(), response.headers(), body);
    }

    /** Fails the test, showing the body, on any other status. */
    public Reply expect(int expected) {
        if (status != expected) {
            throw new AssertionError("Expected %d from %s, but got %d: %s".formatted(expected, request, status, body));
        }
        return this;
    }

    public JsonNode json() {
        return TestJson.parse(body);
    }

    /** A problem's {@code code}. */
    public String code() {
        return json().path("code").asString("");
    }

    /** A header's first value, or an empty text. */
    public String header(String name) {
        return headers.firstValue(name).orElse("");
    }
}
