package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FaultyProxyTest {
    @AutoClose
    private final TestRedis redis = TestRedis.start();

    @AutoClose
    private final FaultyProxy proxy = FaultyProxy.to(redis.port());

    @Test
    void aLostReplyLeavesTheWriteDone() {
        proxy.loseReplyTo("INCR");

        assertThatThrownBy(() -> Resp.call(proxy.port(), null, "INCR", "n")).isInstanceOf(UncheckedIOException.class);
        assertThat(Resp.call(proxy.port(), null, "INCR", "n")).isEqualTo(2L);
    }

    @Test
    void aSwallowingLinkStaysOpenAndSilentWhileOthersWork() throws IOException {
        try (var socket = Ports.connect(proxy.port())) {
            socket.getOutputStream().write("PING\r\n".getBytes(UTF_8));
            assertThat(socket.getInputStream().readNBytes(7)).asString().isEqualTo("+PONG\r\n");

            proxy.awaitLink("PING").swallow();
            socket.getOutputStream().write("INCR n\r\n".getBytes(UTF_8));
            socket.setSoTimeout(100);

            assertThatThrownBy(socket.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
            assertThat(Resp.call(proxy.port(), null, "INCR", "n")).isEqualTo(1L);
        }
    }

    @Test
    void refusesUntilHealed() {
        proxy.refuse();
        assertThatThrownBy(() -> Resp.call(proxy.port(), null, "PING")).isInstanceOf(UncheckedIOException.class);
        proxy.heal();
        assertThat(Resp.call(proxy.port(), null, "PING")).isEqualTo("PONG");
    }
}
