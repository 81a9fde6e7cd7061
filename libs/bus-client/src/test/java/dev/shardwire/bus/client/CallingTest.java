package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.call.Reply;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallingTest extends WithScript {
    @Test
    void aCallCarriesItsFieldsAndGetsItsReplyWhileAnEarlierOneWaits() throws InterruptedException {
        CompletableFuture<Reply> slow = call(1);
        socket.expect("request");
        CompletableFuture<Reply> reply = client.request(Call.of("/a/b", "buy", RawJson.parse("1.10"))
                .within("/a")
                .withHeaders(Map.of("trace", "t"))
                .withTimeout(Duration.ofSeconds(60)));

        Frame request = socket.expect("request");
        socket.ok(request, "'data':[2]", "'headers':{'shop':'s'}");

        assertThat(request.toString())
                .contains("'bus':'/a/b','topic':'buy','within':'/a','headers':{'trace':'t'},'data':1.10"
                        .replace('\'', '"'));
        assertThat(request.integer("timeoutMs", 0)).isBetween(30_000L, 60_000L);
        assertThat(get(reply)).isEqualTo(new Reply(RawJson.parse("[2]"), Map.of("shop", "s")));
        assertThat(slow).isNotDone();
        socket.drop();
    }

    @Test
    void evenTheFirstOnASocketHasADeadlineOnItsClock() throws InterruptedException {
        for (int sockets = 0; sockets < 2; sockets++) {
            call(1);
            Frame request = socket.expect("request");

            assertThat(request.integer("deadlineMs", 0) - socket.nowMs()).isBetween(30_000L, 60_000L);
            reconnect();
        }
    }

    @Test
    void oneThatIsMadeJustBeforeTheClientClosesIsStillAnswered() throws InterruptedException {
        WithRouter.until(() -> client.router().isPresent());

        CompletableFuture<Reply> reply = call(2);
        client.closeAsync();
        socket.ok(socket.expect("request"), "'data':3");

        assertThat(get(reply).data()).isEqualTo(RawJson.of(3));
    }

    @Test
    void theRespondersOwnCodeIsKeptApartFromTheRouters() throws InterruptedException {
        CompletableFuture<Reply> reply = call(1);

        socket.send(
                "{'type':'error','ref':%d,'status':422,'code':'responder-error','error':{'code':'timeout','detail':'d'}}"
                        .formatted(socket.expect("request").integer("ref", 0)));

        assertThat(refusalOf(reply))
                .isInstanceOfSatisfying(
                        ResponderError.class,
                        error -> assertThat(List.of(error.code(), error.errorCode(), error.errorDetail()))
                                .containsExactly("responder-error", "timeout", "d"));
    }

    @Test
    void oneThatMayHaveStartedIsNeverRepeated() throws InterruptedException {
        CompletableFuture<Reply> refused = call(1);
        socket.refuse(socket.expect("request"), 503, "unavailable");
        CompletableFuture<Reply> cutOff = call(2);
        assertThat(socket.expect("request").integer("data", 0)).isEqualTo(2);

        reconnect();

        assertThat(List.of(refused, cutOff)).allMatch(reply -> refusalOf(reply).isUnavailable());
        call(3);
        assertThat(socket.expect("request").integer("data", 0)).isEqualTo(3);
        socket.drop();
    }

    @Test
    void oneThatTheRouterNeverAnswersEndsAllTheSame() throws InterruptedException {
        call(1);
        socket.refuse(socket.expect("request"), 404, "no-responder");

        Call call = Call.of("/a", "t", RawJson.NULL).withTimeout(Duration.ofMillis(200));

        assertThat(refusalOf(client.request(call)).code()).isEqualTo("timeout");
        socket.drop();
    }

    @Test
    void withoutARouterCallsWaitWithinTheirBoundAndTransientMessagesDoNot() {
        try (FakeRouter away = new FakeRouter()) {
            away.down = true;
            BusClient alone = BusClient.to(away.url()).start();
            Call brief = Call.of("/a", "t", RawJson.NULL).withTimeout(Duration.ofMillis(50));
            Call large = Call.of("/a", "t", RawJson.of("x".repeat(1_000_000))).withTimeout(Duration.ofSeconds(60));

            assertThat(refusalOf(alone.request(brief))).hasMessageContainingAll("unavailable", "not sent");
            assertThat(refusalOf(alone.publish(
                            Publication.of("/a", "t", RawJson.NULL).asTransient())))
                    .hasMessageContaining("Not connected");
            List<CompletableFuture<Reply>> waiting =
                    IntStream.range(0, 17).mapToObj(n -> alone.request(large)).toList();
            assertThat(refusalOf(alone.request(large)).code()).isEqualTo("queue-full");

            alone.close();
            assertThat(waiting).allSatisfy(reply -> assertThat(refusalOf(reply)).hasMessageContaining("not sent"));
            assertThatThrownBy(() -> get(alone.request(large))).hasRootCauseMessage("The client is closed.");
        }
    }

    @Test
    void aBadOneIsRefusedBeforeItIsSent() {
        assertThat(refusalOf(client.request("/a", "t", new RawJson(new byte[] {'{'})))
                        .code())
                .isEqualTo("bad-json");
        assertThat(refusalOf(call("x".repeat(1 << 20))).code()).isEqualTo("too-large");
        assertThatThrownBy(() -> Call.of("/a", "t", RawJson.NULL).withTimeout(Duration.ofSeconds(61)))
                .hasMessageContaining("60 s");
    }

    private CompletableFuture<Reply> call(Object data) {
        return client.request(Call.of("/a", "t", RawJson.of(data)).withTimeout(Duration.ofSeconds(60)));
    }
}
