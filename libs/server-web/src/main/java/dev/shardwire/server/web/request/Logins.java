package dev.shardwire.server.web.request;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.socket.LowPriority;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.EventExecutor;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;

/**
 * Keeps each request that opens a socket or an event stream back until its turn of the {@link Admission}. It waits here,
 * ahead of Reactor Netty and Spring, because passing through those is most of what a login costs.
 */
public final class Logins {
    /** Enough to share round trips to other services, and few enough for the state loop to get through in a moment. */
    static final int MAX_PROCEEDING = 64;

    /** Roughly what the objects behind a header weigh. */
    private static final int HEADER_BYTES = 64;

    private static final Set<String> SOCKET_PATHS = Set.of("/v1/ws", "/v1/packets", "/v1/link", "/mqtt");

    private final Admission admission;
    private final Refusals refusals;
    private final Draining draining;

    public Logins(MemoryBudget budget, Refusals refusals, Draining draining) {
        admission = new Admission(MAX_PROCEEDING, budget.pool("logins", budget.heapBytes() / 8));
        this.refusals = refusals;
        this.draining = draining;
    }

    /** @param afterDecoder the name of a handler that gets decoded requests */
    public void watch(ChannelPipeline pipeline, String afterDecoder) {
        pipeline.addBefore(afterDecoder, null, new Gate());
    }

    /**
     * Takes over the turn of a connection that has become a socket. Call it on the connection's event loop.
     *
     * @return ends the turn, from any thread
     */
    public static Runnable takeTurn(Channel channel) {
        Gate gate = channel.pipeline().get(Gate.class);
        // A connection that has closed has neither handlers nor a turn.
        if (gate == null || gate.turn == null) {
            return () -> {};
        }
        channel.pipeline().remove(gate);
        return gate.turn::end;
    }

    /**
     * For a protocol that logs in by itself. False if there is no room to wait.
     *
     * @param bytes what its login holds meanwhile
     * @param proceed runs on the event loop, and is given what ends its turn
     */
    public boolean awaitTurn(EventExecutor loop, String line, long bytes, Consumer<Runnable> proceed) {
        Consumer<Admission.Turn> begin = turn -> LowPriority.execute(loop, () -> {
            loop.schedule(turn::end, Admission.MAX_TURN_MILLIS, MILLISECONDS);
            proceed.accept(turn::end);
        });
        return admission.enter(line, Admission.CONNECTION_BYTES + bytes, begin) != null;
    }

    private static boolean isLogin(HttpRequest request) {
        var headers = request.headers();
        return request.method().equals(HttpMethod.GET)
                && request.decoderResult().isSuccess()
                && (headers.contains(HttpHeaderNames.UPGRADE, "websocket", true)
                        || headers.get(HttpHeaderNames.ACCEPT, "").contains(MediaType.TEXT_EVENT_STREAM_VALUE))
                && headers.get(HttpHeaderNames.CONTENT_LENGTH, "0").equals("0")
                && !headers.contains(HttpHeaderNames.TRANSFER_ENCODING);
    }

    /** An event stream's path may name a player, and a line for each would crowd out the sockets. */
    static String lineOf(HttpRequest request) {
        String path = new QueryStringDecoder(request.uri()).rawPath();
        return SOCKET_PATHS.contains(path) ? path : "";
    }

    private static long weightOf(HttpRequest request) {
        long bytes = (long) Admission.CONNECTION_BYTES + request.uri().length();
        for (Map.Entry<String, String> header : request.headers()) {
            bytes += HEADER_BYTES + header.getKey().length() + header.getValue().length();
        }
        return bytes;
    }

    private final class Gate extends ChannelDuplexHandler {
        private Admission.@Nullable Turn turn;
        private boolean keepsBack;

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (keepsBack) {
                if (!LastHttpContent.EMPTY_LAST_CONTENT.equals(message)) {
                    // Nothing may follow a login before its answer, and keeping it would be a buffer without a bound.
                    ReferenceCountUtil.release(message);
                    ctx.close();
                }
            } else if (message instanceof HttpRequest request && isLogin(request)) {
                enter(ctx, request);
            } else {
                ctx.fireChannelRead(message);
            }
        }

        @Override
        public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
            // A socket's turn goes on until its service is ready for it.
            if (message instanceof HttpResponse response
                    && !response.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)
                    && !keepsBack) {
                endTurn();
            }
            ctx.write(message, promise);
        }

        @Override
        public void channelInactive(ChannelHandlerContext ctx) {
            endTurn();
            ctx.fireChannelInactive();
        }

        private void enter(ChannelHandlerContext ctx, HttpRequest request) {
            keepsBack = true;
            turn = admission.enter(
                    lineOf(request),
                    weightOf(request),
                    begun -> LowPriority.execute(ctx.executor(), () -> proceed(ctx, request)));
            if (turn == null) {
                refuse(ctx, request, "Too many logins are waiting for their turn. Try again.");
            } else {
                // To notice a client that gives up.
                ctx.read();
            }
        }

        private void proceed(ChannelHandlerContext ctx, HttpRequest request) {
            if (turn == null || !ctx.channel().isActive()) {
                return;
            }
            if (draining.isDraining() && request.headers().contains(HttpHeaderNames.UPGRADE)) {
                // Spring would say the same, but could not get through a long line before the replica is gone.
                refuse(ctx, request, "This replica is stopping. Try another.");
                return;
            }
            keepsBack = false;
            ctx.executor().schedule(turn::end, Admission.MAX_TURN_MILLIS, MILLISECONDS);
            ctx.fireChannelRead(request)
                    .fireChannelRead(LastHttpContent.EMPTY_LAST_CONTENT)
                    .fireChannelReadComplete();
        }

        private void endTurn() {
            if (turn != null) {
                turn.end();
                turn = null;
            }
        }

        private void refuse(ChannelHandlerContext ctx, HttpRequest request, String detail) {
            Refusal refusal = refusals.of(Refusal.unavailable(detail));
            if (request.headers().contains("Last-Event-ID")) {
                // A browser's EventSource gives up for good on a 503, but comes back after a lost connection.
                ctx.close();
            } else {
                ctx.writeAndFlush(EarlyRefusal.of(refusal)).addListener(ChannelFutureListener.CLOSE);
            }
        }
    }
}
