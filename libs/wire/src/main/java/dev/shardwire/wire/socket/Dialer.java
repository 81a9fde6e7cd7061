package dev.shardwire.wire.socket;

import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.netty.http.HttpResources;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.LoopResources;
import reactor.netty.tcp.TcpClient;
import reactor.netty.transport.AddressUtils;

/** Opens sockets to a service on a chosen event loop, so that a client's state needs no locks. */
public final class Dialer {
    /** A paused replica accepts connections and then says nothing, so the handshake has a deadline too. */
    private static final int DEADLINE_SECONDS = 3;

    /** Docker's DNS answers say that they hold for 10 minutes, though a container may be back at once with a new IP. */
    private static final Duration LONGEST_DNS_MEMORY = Duration.ofSeconds(2);

    private Dialer() {}

    /** One of Reactor Netty's shared event loops, for a client that was given none. */
    public static EventLoop sharedLoop() {
        return HttpResources.get().onServer(LoopResources.DEFAULT_NATIVE).next();
    }

    /**
     * Connects and shakes hands. The future completes on {@code loop}, before any frame is read.
     *
     * @param base a service's http, https, ws or wss URL
     * @param path under that URL, with its query
     */
    static CompletableFuture<Handshake.Upgraded> open(
            EventLoop loop, URI base, String path, @Nullable String token, int maxFrameBytes) {
        URI url = URI.create(base.toString().replaceFirst("/+$", "") + path);
        boolean secure = url.getScheme().matches("(?i)https|wss");
        // The authority, because URI knows no host with an underscore, as compose's names have.
        InetSocketAddress address = AddressUtils.parseAddress(url.getAuthority(), secure ? 443 : 80);
        TcpClient client = clientOn(loop).remoteAddress(() -> address);

        CompletableFuture<Handshake.Upgraded> opened = new CompletableFuture<>();
        Handshake handshake = new Handshake(url, token, maxFrameBytes, opened);
        Disposable dialing = (secure ? client.secure() : client)
                .connect()
                .subscribe(handshake::start, failure -> loop.execute(() -> opened.completeExceptionally(failure)));
        Runnable giveUp = () -> {
            if (opened.completeExceptionally(new TimeoutException("no answer within " + DEADLINE_SECONDS + " s"))) {
                dialing.dispose();
            }
        };
        loop.schedule(giveUp, DEADLINE_SECONDS, TimeUnit.SECONDS);
        return opened;
    }

    static TcpClient clientOn(EventLoop loop) {
        return TcpClient.newConnection()
                .runOn(new Pinned(loop))
                .resolver(dns -> dns.cacheMaxTimeToLive(LONGEST_DNS_MEMORY));
    }

    /** Without a pool or retries, so that a request that fails is known to have been sent once or never. */
    static HttpClient httpOn(EventLoop loop) {
        return HttpClient.newConnection()
                .disableRetry(true)
                .runOn(new Pinned(loop))
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, DEADLINE_SECONDS * 1_000)
                .resolver(dns -> dns.cacheMaxTimeToLive(LONGEST_DNS_MEMORY));
    }

    /** A record, because Reactor Netty keeps one DNS resolver for each distinct value of this. */
    private record Pinned(EventLoop loop) implements LoopResources {
        @Override
        public EventLoopGroup onServer(boolean useNative) {
            return loop;
        }
    }
}
