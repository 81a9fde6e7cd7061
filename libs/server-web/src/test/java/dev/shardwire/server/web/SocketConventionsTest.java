package dev.shardwire.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.server.web.socket.Request;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.socket.CloseReason;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SocketConventionsTest {
    @AutoClose
    static final SampleService service = new SampleService("shardwire.limits.silence=2s");

    private final SampleApi api = service.bean(SampleApi.class);

    @AutoClose
    private final TestSocket socket = service.http().socket("/v1/ws");

    @Test
    void onlyRequestsWithARefOrAFaultAreAnswered() {
        socket.send("""
                [{"type":"echo"},{"type":"echo","ref":"a","data":1.10},{"type":"echo","dta":1},{"ref":7},{"type":"ping"}]""");
        socket.await("pong");
        assertThat(socket.texts()).hasSize(4).first().isEqualTo("{\"type\":\"ok\",\"ref\":\"a\",\"data\":1.10}");
        assertThat(socket.await("error").get("code").asString()).isEqualTo("unknown-field");
        assertThat(socket.awaitRef(7).get("detail").asString()).isEqualTo("'type' is required.");
    }

    @Test
    void badFramesLeaveTheSocketOpen() {
        socket.send("{").sendBinary(new byte[] {1}).send("{\"type\":\"dance\"}").send("{\"type\":\"echo\",\"ref\":[]}");
        assertThat(socket.await("error", 4))
                .extracting(error -> error.get("code").asString())
                .containsExactly("bad-json", "bad-request", "unknown-type", "bad-request");
        assertThat(socket.request(Map.of("type", "echo", "data", "x".repeat(2 << 20)))
                        .get("code")
                        .asString())
                .isEqualTo("too-large");
        socket.ok(Map.of("type", "echo"));
    }

    @Test
    void pastTheTransportsCapTheSocketClosesWith1009() {
        CompletableFuture.runAsync(() -> socket.send("x".repeat(10 << 20)));
        assertThat(socket.awaitClose().code()).isEqualTo(1009);
    }

    @Test
    void arraysGoOnlyToClientsThatAskedForThem() {
        try (var batched = service.http().socket("/v1/ws?batch=true")) {
            for (TestSocket each : new TestSocket[] {socket, batched}) {
                each.ok(Map.of("type", "flood", "count", 5_000, "bytes", 100));
                assertThat(each.drain()).hasSize(5_000);
            }
            assertThat(socket.texts()).noneMatch(text -> text.startsWith("["));
            assertThat(batched.texts()).anyMatch(text -> text.startsWith("["));
        }
    }

    @Test
    void aHeldRequestKeepsLaterOnesBack() {
        socket.send("[{\"type\":\"hold\",\"ref\":1},{\"type\":\"echo\",\"ref\":2}]");
        nextParked().ok();
        assertThat(socket.await("ok", 2))
                .extracting(ok -> ok.get("ref").asInt())
                .containsExactly(1, 2);
    }

    @Test
    void aFastSenderIsNotReadAndNotCalledSilentUntilItsRequestsAreAnswered() {
        Map<String, String> large = Map.of("type", "park", "data", "x".repeat(500_000));
        var sending = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 60; i++) {
                socket.send(large);
            }
        });
        await().during(Duration.ofMillis(2_400)).until(() -> api.parked.size() > 7 && api.parked.size() < 20);
        for (int i = 0; i < 60; i++) {
            nextParked().ok();
        }
        sending.join();
        socket.ok(Map.of("type", "echo"));
    }

    @Test
    void aSenderThatReadsNoAnswersIsSlowedAndLosesNone() {
        socket.stopReading();
        var sending = CompletableFuture.runAsync(() -> {
            for (int ref = 0; ref < 80; ref++) {
                socket.send(Map.of("type", "echo", "ref", ref, "data", "x".repeat(500_000)));
            }
        });
        await().during(Duration.ofSeconds(1)).until(() -> !sending.isDone());
        socket.resumeReading();
        assertThat(socket.await("ok", 80)).hasSize(80);
    }

    @Test
    void aReaderThatStaysBehindIsClosedAsSlowConsumer() {
        socket.stopReading();
        socket.send(Map.of("type", "flood", "count", 400, "bytes", 100_000));
        await().until(() -> api.closes.contains(CloseReason.SLOW_CONSUMER));
        socket.resumeReading();
        assertThat(socket.awaitClose()).isEqualTo(new TestSocket.Close(4001, "slow-consumer"));
    }

    @Test
    void aSocketThatAnswersNoPingIsClosedAndOneThatDoesIsKept() {
        try (var deaf = service.http().socket("/v1/ws")) {
            deaf.stopReading();
            await().until(() -> api.closes.contains(CloseReason.SILENT));
        }
        socket.ok(Map.of("type", "echo"));
    }

    @Test
    void theServiceLearnsHowASocketEnded() {
        assertThat(socket.close(4567).code()).isEqualTo(4567);
        service.http().socket("/v1/ws").abort();
        await().untilAsserted(() ->
                assertThat(api.closes).extracting(CloseReason::code).contains(4567, 1006));
    }

    @Test
    void aForeignOriginGetsNoSocket() {
        assertThatThrownBy(() -> service.http()
                        .header("Origin", "https://other.example.com")
                        .socket("/v1/ws"))
                .isInstanceOfSatisfying(
                        TestSocket.Refused.class, refused -> refused.reply().expect(403));
    }

    private Request nextParked() {
        return await().pollInterval(Duration.ofMillis(1)).until(api.parked::poll, Objects::nonNull);
    }
}
