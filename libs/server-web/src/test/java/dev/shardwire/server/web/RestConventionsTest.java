package dev.shardwire.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestConventionsTest {
    @AutoClose
    static final SampleService service = new SampleService(
            "shardwire.auth.allowed-origins=https://Play.example.com:443/", "shardwire.auth.allowed-hosts=sample");

    private final Http http = service.http();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT    | /v1/notes/a            | {"dta":1} | 400 | unknown-field      | 'dta'
            PUT    | /v1/notes/a            | {"data":  | 400 | bad-json           | end-of-input
            PUT    | /v1/notes/a            |           | 400 | bad-request        | no body
            PUT    | /v1/notes/a?txet=1     | {}        | 400 | unknown-field      | 'txet'. Use only: mood, text.
            PUT    | /v1/notes/a?text&text  | {}        | 400 | bad-request        | 'text' is given twice
            PUT    | /v1/notes/a?mood=sad   | {}        | 400 | bad-request        | 'mood' must be one of
            GET    | /v1/count?wait=61      |           | 400 | bad-request        | from 0 to 60
            GET    | /v1/count?wait=5s      |           | 400 | bad-request        | 'wait' must be a number
            GET    | /v1/ws                 |           | 400 | upgrade-required   | WebSocket
            DELETE | /v1/notes/a            |           | 405 | method-not-allowed | PUT
            GET    | /v1/nothing            |           | 404 | not-found          | sample has no such path
            """)
    void aProblemNamesItsCause(String method, String path, String body, int status, String code, String detail) {
        Reply reply = http.send(method, path, body).expect(status);
        assertThat(reply.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(reply.code()).isEqualTo(code);
        assertThat(reply.json().get("detail").asString()).contains(detail);
    }

    @Test
    void aBodyMayBeExactlyAsLargeAsTheLimit() throws IOException {
        String atLimit = "{\"data\":\"" + "x".repeat((1 << 20) - 11) + "\"}";
        http.put("/v1/notes/a", atLimit).expect(200);
        assertThat(http.put("/v1/notes/a", atLimit + " ").expect(413).code()).isEqualTo("too-large");
        assertThat(raw(
                        "PUT /v1/notes/a",
                        "Host: localhost\r\nTransfer-Encoding: chunked",
                        "100001\r\n" + atLimit + " \r\n0\r\n\r\n"))
                .contains("too-large");
    }

    @Test
    void whatPlainCurlSendsMeansWhatWasTyped() throws IOException {
        assertThat(raw(
                        "PUT /v1/notes/Éowyn;1?text=é.>|100%&mood=Wild",
                        "Host: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 13",
                        "{\"data\":1.10}"))
                .endsWith("{\"id\":\"Éowyn;1\",\"text\":\"é.>|100%\",\"mood\":\"WILD\",\"data\":1.10}");
    }

    @Test
    void localModeRefusesAForeignHost() throws IOException {
        assertThat(raw("GET /v1/count", "Host: rebound.example.com:8081", "")).contains("403", "foreign-host");
        for (String host : new String[] {"LOCALHOST:1", "[::1]:8081", "[::1]", "127.0.0.2", "sample:8081"}) {
            assertThat(raw("GET /v1/count", "Host: " + host, "")).as(host).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void onlyTheOwnAndListedOriginsMayCall() {
        http.header("Origin", service.url()).get("/v1/count").expect(200);
        for (String origin : new String[] {"https://other.example.com", "null", "http://127.0.0.1:1"}) {
            assertThat(http.header("Origin", origin)
                            .get("/v1/count")
                            .expect(403)
                            .code())
                    .isEqualTo("foreign-origin");
        }
        Http player = http.header("Origin", "https://play.example.com");
        assertThat(player.get("/v1/nothing").header("Access-Control-Allow-Origin"))
                .isEqualTo("https://play.example.com");
        assertThat(player.header("Access-Control-Request-Method", "PUT")
                        .send("OPTIONS", "/v1/notes/a", null)
                        .expect(200)
                        .header("Access-Control-Allow-Headers"))
                .contains("Authorization");
    }

    @Test
    void noOtherPageMayFrameOurs() {
        assertThat(http.get("/swagger-ui/index.html").header("X-Frame-Options")).isEqualTo("DENY");
    }

    @Test
    void aFeedIsPolledOrStreamedFromOneUrl() {
        assertThat(http.get("/v1/count?after=1").json().get("n").asInt()).isEqualTo(2);
        assertThat(http.get("/v1/count?after=3&wait=0.05").expect(200).body()).isEqualTo("{}");
        try (var events = http.header("Last-Event-ID", "1").events("/v1/count?after=0")) {
            assertThat(events.next().json().get("n").asInt()).isEqualTo(2);
            assertThat(events.next().id()).isEqualTo("3");
        }
        http.header("Accept", "text/event-stream").get("/v1/count?after=x").expect(400);
    }

    @Test
    void anOpenStreamKeepsNoPageThatItHasWritten() {
        try (var events = http.events("/v1/count")) {
            events.await(event -> event.id().equals("3"));
            await().until(() -> {
                System.gc();
                return service.bean(SampleApi.class).pages.stream().allMatch(page -> page.refersTo(null));
            });
        }
    }

    @Test
    void theServiceDescribesAndMeasuresItself() {
        var put = http.get("/v3/api-docs").expect(200).json().at("/paths/~1v1~1notes~1{id}/put");
        assertThat(put.get("parameters").findValuesAsString("name")).containsExactly("id", "text", "mood");
        assertThat(put.get("x-scopes").toString()).isEqualTo("[\"write\"]");
        assertThat(put.at("/responses/default/content").propertyNames()).containsExactly("application/problem+json");
        assertThat(http.get("/swagger-ui/index.html").expect(200).body()).contains("swagger");
        assertThat(http.get("/actuator/prometheus").expect(200).body()).contains("shardwire_sockets");
        http.get("/actuator/health/readiness").expect(200);
    }

    private static String raw(String line, String headers, String body) throws IOException {
        try (var socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(service.url()).getPort())) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream()
                    .write((line + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n" + body).getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
