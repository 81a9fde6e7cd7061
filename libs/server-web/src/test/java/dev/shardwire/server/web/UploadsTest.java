package dev.shardwire.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.server.web.request.Uploads;
import dev.shardwire.testkit.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import reactor.netty.NettyPipeline;

@ExtendWith(OutputCaptureExtension.class)
class UploadsTest {
    @Import(SampleApi.class)
    static class RoomForOneMegabyte {
        @Bean
        NettyServerCustomizer smallUploads() {
            Uploads uploads = new Uploads(1 << 20);
            return server -> server.doOnChannelInit((observer, channel, address) ->
                    uploads.watch(channel.pipeline(), NettyPipeline.HttpTrafficHandler));
        }
    }

    @Test
    void anUnfinishedUploadKeepsOutOtherLargeOnesUntilItEndsButNoSmallOne(CapturedOutput output) throws IOException {
        Map<String, String> note = Map.of("data", "x".repeat(600_000));
        Map<String, String> frame = Map.of("type", "echo", "data", note.get("data"));
        try (var service = new SampleService(RoomForOneMegabyte.class);
                var socket = service.http().socket("/v1/ws")) {
            for (int i = 0; i < 4; i++) {
                socket.ok(frame);
            }
            try (var stalled = new Socket(
                    InetAddress.getLoopbackAddress(), URI.create(service.url()).getPort())) {
                stalled.getOutputStream()
                        .write(("PUT /v1/notes/a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n"
                                        + " ".repeat(900_000))
                                .getBytes(UTF_8));

                Reply refused =
                        await().until(() -> service.http().put("/v1/notes/a", note), reply -> reply.status() != 200);
                assertThat(refused.expect(503).body()).contains("Too many large messages");
                socket.ok(Map.of("type", "echo"));
                CompletableFuture.runAsync(() -> socket.send(frame));
                assertThat(socket.awaitClose().code()).isEqualTo(1013);
            }
            await().ignoreExceptions()
                    .until(() -> service.http().put("/v1/notes/a", note).status() == 200);
        }
        assertThat(output).doesNotContain("ERROR");
    }
}
