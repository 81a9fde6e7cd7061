package dev.shardwire.server.web.request;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.server.web.problem.Problem;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;

/**
 * Bounds the large bodies and frames that have begun to arrive, over all connections, in bytes and in time. Each is within
 * its own limit, but a few dozen that never end would take all the buffers. Small ones are never refused.
 */
public final class Uploads {
    private static final int SMALL_BYTES = 128 * 1024;
    private static final int DEADLINE_SECONDS = 120;
    private static final int LINGER_SECONDS = 2;

    private final long maxBytes;
    private final AtomicLong bytes = new AtomicLong();

    public Uploads(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** @param afterDecoder the name of a handler that gets decoded requests and frames */
    public void watch(ChannelPipeline pipeline, String afterDecoder) {
        Arriving arriving = new Arriving();
        pipeline.addFirst(arriving).addBefore(afterDecoder, null, new Arrived(arriving));
        pipeline.channel().closeFuture().addListener(closed -> arriving.finish());
    }

    private static FullHttpResponse problem(Refusal refusal) {
        var response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.SERVICE_UNAVAILABLE,
                Unpooled.wrappedBuffer(Json.bytes(Problem.of(refusal))));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE)
                .set(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes())
                .set(HttpHeaderNames.RETRY_AFTER, 1)
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        return response;
    }

    private final class Arriving extends ChannelInboundHandlerAdapter {
        private long received;
        private long counted;
        private boolean refused;
        private @Nullable Future<?> deadline;

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (!(message instanceof ByteBuf part)) {
                ctx.fireChannelRead(message);
            } else if (refused) {
                part.release();
            } else {
                received += part.readableBytes();
                ctx.fireChannelRead(part);
                if (received > SMALL_BYTES && ctx.channel().isActive()) {
                    count(ctx);
                }
            }
        }

        void finish() {
            received = 0;
            if (deadline != null) {
                deadline.cancel(false);
                deadline = null;
                bytes.addAndGet(-counted);
                counted = 0;
            }
        }

        private void count(ChannelHandlerContext ctx) {
            if (deadline == null) {
                deadline = ctx.executor()
                        .schedule(
                                () -> refuse(
                                        ctx, "The upload took over " + DEADLINE_SECONDS + " s. Send less at a time."),
                                DEADLINE_SECONDS,
                                SECONDS);
            }
            long total = bytes.addAndGet(received - counted);
            counted = received;
            if (total > maxBytes) {
                refuse(ctx, "Too many large messages are arriving at once. Try again.");
            }
        }

        private void refuse(ChannelHandlerContext ctx, String detail) {
            if (refused) {
                return;
            }
            refused = true;
            Refusal refusal = Refusal.unavailable(detail);
            if (ctx.pipeline().get(WebSocket13FrameDecoder.class) != null) {
                ctx.fireExceptionCaught(refusal);
            } else {
                // Reactor Netty would report a failed body twice, and log the second time as an error.
                ctx.pipeline().context(Arrived.class).writeAndFlush(problem(refusal));
            }
            ctx.executor().schedule(() -> ctx.close(), LINGER_SECONDS, SECONDS);
        }
    }

    private static final class Arrived extends ChannelInboundHandlerAdapter {
        private final Arriving arriving;
        private boolean betweenFragments;

        Arrived(Arriving arriving) {
            this.arriving = arriving;
        }

        @Override
        public void channelRead(ChannelHandlerContext ctx, Object message) {
            if (message instanceof WebSocketFrame frame
                    && !(frame instanceof PingWebSocketFrame || frame instanceof PongWebSocketFrame)) {
                betweenFragments = !frame.isFinalFragment();
            }
            if (message instanceof LastHttpContent || (message instanceof WebSocketFrame && !betweenFragments)) {
                arriving.finish();
            }
            ctx.fireChannelRead(message);
        }
    }
}
