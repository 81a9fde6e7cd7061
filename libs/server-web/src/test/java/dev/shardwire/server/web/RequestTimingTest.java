package dev.shardwire.server.web;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTimingTest {
    @AutoClose
    static final SampleService service = new SampleService();

    private final Http http = service.http();

    @ParameterizedTest
    @CsvSource({
        "PUT,   /v1/notes/zebra,       PUT,     /v1/notes/{id}, 200, SUCCESS",
        "PUT,   /v1/notes/zebra?zebra, PUT,     /v1/notes/{id}, 400, CLIENT_ERROR",
        "PUT,   /v1/zebra,             PUT,     /**,            404, CLIENT_ERROR",
        "ZEBRA, /v1/notes/zebra,       UNKNOWN, UNKNOWN,        405, CLIENT_ERROR"
    })
    void noTagTakesTheCallersText(String sent, String path, String method, String uri, int status, String outcome) {
        http.send(sent, path, "{\"data\":1}").expect(status);

        assertThat(awaitTimer(method, uri, status, 1).getId().getTag("outcome")).isEqualTo(outcome);
        assertThat(http.get("/actuator/prometheus").body())
                .containsPattern("http_server_requests_seconds_bucket.*le=\"2.5E-4\"")
                .doesNotContainIgnoringCase("zebra");
    }

    @Test
    void aRefusalBeforeRoutingIsCounted() {
        http.header("Origin", "https://other.example.com").get("/v1/count").expect(403);

        awaitTimer("GET", "UNKNOWN", 403, 1);
    }

    @Test
    void socketsStreamsAndWaitingPollsAreNotTimed() {
        http.socket("/v1/ws").close();
        try (var events = http.events("/v1/count")) {
            events.next();
        }
        http.get("/v1/count?after=3&wait=0.1").expect(200);
        http.get("/v1/count?wait=0").expect(200);

        awaitTimer("GET", "/v1/count", 200, 1);
        assertThat(http.get("/actuator/prometheus").body()).doesNotContain("uri=\"/v1/ws\"");
    }

    private static Timer awaitTimer(String method, String uri, int status, int count) {
        return await().ignoreExceptions()
                .until(
                        () -> service.bean(MeterRegistry.class)
                                .get("http.server.requests")
                                .tags("method", method, "uri", uri, "status", String.valueOf(status))
                                .timer(),
                        timer -> timer.count() == count && timer.totalTime(NANOSECONDS) > 0);
    }
}
