package dev.shardwire.server.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Tokens;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.Dialer;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class ReconnectingSocketTest implements ReconnectingSocket.Listener {
    private static final Tokens tokens = Tokens.withRandomSecret();

    @AutoClose
    static final SampleService service =
            new SampleService("server.address=127.0.0.1", "shardwire.auth.secret=" + tokens.secret());

    private final SampleApi api = service.bean(SampleApi.class);
    private final EventLoop loop = Dialer.sharedLoop();
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final List<URI> urls =
            List.of(URI.create("http://127.0.0.1:" + Ports.free()), URI.create(service.url() + "/"));
    private volatile String token = tokens.mint("ann", "read");
    private final ReconnectingSocket socket = new ReconnectingSocket(
            loop,
            new ReconnectingSocket.Target(
                    "sample", () -> urls, "/v1/ws?batch=true", () -> token, Duration.ofSeconds(10)),
            this);

    @Test
    void itFindsALiveReplicaRenewsItsTokenAndReturnsAfterALoss() {
        socket.start();
        await().until(() -> events.equals(List.of("open")));
        assertThat(request("echo", Map.of("data", 5)).join().integer("data", 0)).isEqualTo(5);
        assertThatThrownBy(request("dance", Map.of())::join).hasMessageContaining("unknown-type");

        CompletableFuture<Frame> unanswered = request("park", Map.of());
        token = tokens.mint("ann", "read more");
        await().until(() ->
                !api.parked.isEmpty() && api.parked.element().caller().has("more"));

        loop.execute(socket::reconnect);
        assertThatThrownBy(unanswered::join).hasMessageContaining("unavailable");
        await().until(() -> events.equals(List.of("open", "reconnecting", "open")));
        api.parked.remove().ok();

        request("flood", Map.of("count", 2, "bytes", 2_000_000)).join();
        CompletableFuture.supplyAsync(socket::close, loop)
                .thenCompose(closed -> closed)
                .join();
        assertThat(events).endsWith("drop", "drop", "closed");
        await().untilAsserted(() -> assertThat(api.closes).endsWith(CloseReason.RECONNECTING, CloseReason.NORMAL));
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aRefusedTokenIsOneLogLineHoweverOftenItIsTried(CapturedOutput output) {
        token = "nonsense";
        socket.start();
        var refusals = service.bean(MeterRegistry.class).counter("shardwire.refused", "code", "unauthorized");
        await().until(() -> refusals.count() >= 4);
        token = tokens.mint("ann", "read") + "\n";
        await().until(() -> events.equals(List.of("open")));
        CompletableFuture.supplyAsync(socket::close, loop)
                .thenCompose(closed -> closed)
                .join();
        assertThat(output.getAll().lines()).singleElement().asString().contains("Cannot reach sample");
    }

    @Test
    void aBurstOfSmallRequestsKeepsWithinAServicesLowLimit() {
        try (var strict = new SampleService("shardwire.limits.max-message-size=1KB")) {
            var target = new ReconnectingSocket.Target(
                    "sample", () -> List.of(URI.create(strict.url())), "/v1/ws", () -> null, Duration.ofSeconds(10));
            var client = new ReconnectingSocket(loop, target, this);
            client.start();
            await().until(() -> events.contains("open"));

            List<CompletableFuture<Frame>> answers = CompletableFuture.supplyAsync(
                            () -> IntStream.range(0, 200)
                                    .mapToObj(n -> client.request(Json.frame("echo", Map.of("data", n))))
                                    .toList(),
                            loop)
                    .join();

            assertThat(answers).allSatisfy(answer -> assertThat(answer).succeedsWithin(Duration.ofSeconds(20)));
            CompletableFuture.supplyAsync(client::close, loop)
                    .thenCompose(closed -> closed)
                    .join();
        }
    }

    private CompletableFuture<Frame> request(String type, Object fields) {
        return CompletableFuture.supplyAsync(() -> socket.request(Json.frame(type, fields)), loop)
                .thenCompose(answer -> answer)
                .orTimeout(20, TimeUnit.SECONDS);
    }

    @Override
    public void onOpen() {
        events.add("open");
    }

    @Override
    public void onFrame(Frame frame) {
        events.add(frame.type());
    }

    @Override
    public void onClose(CloseReason reason) {
        events.add(reason.reason());
    }
}
