package dev.shardwire.wire.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DialingTest implements Dialing.Owner {
    private static final URI URL = URI.create("http://127.0.0.1:1");

    private final EventLoop loop = Dialer.sharedLoop();
    private final CompletableFuture<URI> opened = new CompletableFuture<>();
    private final List<Refusal> causes = new CopyOnWriteArrayList<>();

    @Test
    void aSourceOfUrlsThatThrowsCostsOneAttempt() {
        AtomicInteger asked = new AtomicInteger();
        var target = new ReconnectingSocket.Target(
                "sample",
                () -> List.of(asked.incrementAndGet() <= 2 ? URI.create("http://[zz]:1") : URL),
                "/",
                () -> null,
                Duration.ofSeconds(5));

        loop.execute(
                new Dialing(loop, target, new Tokens(loop, () -> CompletableFuture.completedFuture(null)), this)::dial);

        assertThat(opened).succeedsWithin(Duration.ofSeconds(20)).isEqualTo(URL);
        assertThat(causes).hasSize(2).allMatch(Refusal::isUnavailable);
    }

    @Test
    void dnsAnswersAreForgottenWithinSecondsWhateverTheirTtl() {
        var dns = Dialer.clientOn(loop).configuration().getNameResolverProvider();

        assertThat(dns.cacheMaxTimeToLive()).isLessThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(dns.cacheNegativeTimeToLive()).isZero();
    }

    @Override
    public CompletableFuture<Void> open(URI url, String token) {
        opened.complete(url);
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void onUnreachable(Refusal why) {
        causes.add(why);
    }
}
