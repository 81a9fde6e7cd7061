package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FollowerTest {
    @Test
    @Timeout(20)
    void aStreamOutlastsAnOutageButEndsWhenItsTokenHasExpired() {
        var err = new ByteArrayOutputStream();
        var terminal = new Terminal(InputStream.nullInputStream(), OutputStream.nullOutputStream(), err);
        var remote = new Remote(
                Service.BUS,
                List.of(URI.create("http://127.0.0.1:1")),
                Credentials.given(Environment.TOKEN, "a.b.c"),
                Duration.ofSeconds(1));
        var follower = new Follower(terminal, remote, new Follower.Count());
        Iterator<Refusal> answers = List.of(Refusal.unavailable("Away."), Refusal.unauthorized("It has expired."))
                .iterator();

        assertThatThrownBy(() -> follower.follow(() -> false, () -> failedFuture(answers.next())))
                .hasMessage("The token from SHARDWIRE_TOKEN was refused: It has expired.");
        assertThat(err.toString(UTF_8)).containsOnlyOnce("Lost the bus router");
    }
}
