package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.Run;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshaker;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshakerFactory;
import io.netty.handler.codec.http.websocketx.WebSocketVersion;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.netty.Connection;

/**
 * A client's WebSocket handshake. Reactor Netty's own logs a stack trace for each one that is refused, and leaves out the
 * problem that says why.
 */
final class Handshake extends SimpleChannelInboundHandler<FullHttpResponse> {
    private static final int MAX_PROBLEM_BYTES = 16 * 1024;

    private final WebSocketClientHandshaker handshaker;
    private final CompletableFuture<Upgraded> opened;

    /** @param maxBytes of a frame to the service */
    record Upgraded(Connection connection, int maxBytes, boolean takesRuns) {}

    Handshake(URI url, @Nullable String token, int maxFrameBytes, CompletableFuture<Upgraded> opened) {
        HttpHeaders headers = new DefaultHttpHeaders()
                .set(HttpHeaderNames.HOST, url.getAuthority())
                .set(Run.HEADER, true);
        if (token != null) {
            headers.set(HttpHeaderNames.AUTHORIZATION, bearer(token));
        }
        this.opened = opened;
        this.handshaker = WebSocketClientHandshakerFactory.newHandshaker(
                url,
                WebSocketVersion.V13,
                /* subprotocol= */ null,
                /* allowExtensions= */ false,
                headers,
                maxFrameBytes,
                /* performMasking= */ true,
                /* allowMaskMismatch= */ false,
                /* forceCloseTimeoutMillis= */ -1,
                /* absoluteUpgradeUrl= */ false,
                /* generateOriginHeader= */ false);
    }

    /** A token read from a file often ends in a line break, which no header may hold. */
    static String bearer(String token) {
        return "Bearer " + token.replaceAll("[\\s\\p{Cntrl}]", "");
    }

    void start(Connection connection) {
        Channel channel = connection.channel();
        opened.whenComplete((upgraded, failure) -> {
            if (failure != null) {
                channel.close();
            }
        });
        channel.closeFuture()
                .addListener(closed ->
                        opened.completeExceptionally(new IOException("the connection closed during the handshake")));
        connection
                .markPersistent(false)
                .addHandlerLast(new HttpClientCodec())
                .addHandlerLast(new HttpObjectAggregator(MAX_PROBLEM_BYTES))
                .addHandlerLast(this);
        channel.config().setAutoRead(true);
        handshaker.handshake(channel);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, FullHttpResponse response) {
        if (!response.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)) {
            opened.completeExceptionally(failureOf(response));
        } else if (!opened.isDone()) {
            handshaker.finishHandshake(ctx.channel(), response);
            ctx.pipeline().remove(this);
            opened.complete(new Upgraded(
                    Connection.from(ctx.channel()),
                    response.headers().getInt(SocketSettings.LIMIT_HEADER, Limits.DEFAULT.maxMessageBytes()),
                    response.headers().contains(Run.HEADER)));
        }
    }

    /** A {@link Refusal} if this client is not let in. Any other answer may be a proxy's, during an outage. */
    private static Exception failureOf(FullHttpResponse response) {
        String body = response.content().toString(UTF_8);
        String answer = "it answered " + response.status() + " "
                + body.lines().findFirst().orElse("");
        int status = response.status().code();
        Refusal own = problemIn(body, status, answer);
        return switch (status) {
            case 400 -> requireNonNullElse(own, new IOException(answer));
            case 401 -> requireNonNullElse(own, Refusal.unauthorized(answer));
            case 403 -> requireNonNullElse(own, Refusal.forbidden(answer));
            default -> new IOException(answer);
        };
    }

    /** Null if the body is not one of a service's. */
    private static @Nullable Refusal problemIn(String body, int status, String answer) {
        try {
            Frame problem = Frames.trusted(body.getBytes(UTF_8)).single();
            String code = problem.text("code");
            return code == null ? null : new Refusal(status, code, problem.get("detail", String.class, answer));
        } catch (Refusal notAProblem) {
            return null;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        opened.completeExceptionally(cause);
    }
}
