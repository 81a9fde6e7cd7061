package dev.shardwire.wire.socket;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.netty.Connection;
import reactor.netty.http.HttpResources;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.WebsocketClientSpec;
import reactor.netty.resources.LoopResources;

/** Opens connections to a service on a chosen event loop, so that a client's state needs no locks. */
public final class Dialer {
    /** A paused replica accepts connections and then says nothing, so the handshake has a deadline too. */
    private static final Duration HANDSHAKE_DEADLINE = Duration.ofSeconds(3);

    private Dialer() {}

    /** One of Reactor Netty's shared event loops, for a client that was given none. */
    public static EventLoop sharedLoop() {
        return HttpResources.get().onServer(LoopResources.DEFAULT_NATIVE).next();
    }

    /** An HTTP client on this loop that presents the token, if there is one. It keeps no connections. */
    public static HttpClient http(EventLoop loop, @Nullable String token) {
        HttpClient client = HttpClient.newConnection().runOn(new Pinned(loop));
        return token == null
                ? client
                : client.headers(headers -> headers.set(HttpHeaderNames.AUTHORIZATION, "Bearer " + token));
    }

    /** The address of {@code path} (with its query) under a service's base URL. */
    public static URI resolve(URI base, String path) {
        return URI.create(base.toString().replaceFirst("/+$", "") + path);
    }

    /**
     * Opens one socket. The future completes on {@code loop}, before the listener hears of any frame.
     *
     * @param url an http, https, ws or wss URL
     */
    public static CompletableFuture<WireSocket> open(
            EventLoop loop,
            URI url,
            @Nullable String token,
            SocketSettings settings,
            Function<WireSocket, WireSocket.Listener> listener) {
        CompletableFuture<WireSocket> opened = new CompletableFuture<>();
        Disposable dialing = http(loop, token)
                .websocket(WebsocketClientSpec.builder()
                        .maxFramePayloadLength(settings.maxFrameBytes())
                        .build())
                .uri(url.toString().replaceFirst("^http", "ws"))
                .connect()
                .subscribe(
                        connection -> attach(connection, opened, settings, listener),
                        failure -> loop.execute(() -> opened.completeExceptionally(failure)));
        loop.schedule(
                () -> {
                    if (opened.completeExceptionally(
                            new TimeoutException("no answer within " + HANDSHAKE_DEADLINE.toSeconds() + " s"))) {
                        dialing.dispose();
                    }
                },
                HANDSHAKE_DEADLINE.toMillis(),
                TimeUnit.MILLISECONDS);
        return opened;
    }

    private static void attach(
            Connection connection,
            CompletableFuture<WireSocket> opened,
            SocketSettings settings,
            Function<WireSocket, WireSocket.Listener> listener) {
        if (opened.isDone()) {
            connection.dispose();
        } else if (connection.channel().isActive()) {
            opened.complete(WireSocket.attach(connection, settings, listener));
        }
    }

    /** A record, because Reactor Netty keeps one DNS resolver for each distinct value of this. */
    private record Pinned(EventLoop loop) implements LoopResources {
        @Override
        public EventLoopGroup onServer(boolean useNative) {
            return loop;
        }
    }
}
