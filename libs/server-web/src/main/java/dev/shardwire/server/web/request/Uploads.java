package dev.shardwire.server.web.request;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the large bodies and frames that have begun to arrive, in bytes and in time. Each is within its own limit, but a
 * few dozen that never end would take all the buffers. Small ones are never refused.
 *
 * <p>Each connection is an owner in the pool, since no token has been checked yet. One caller can open several, so all
 * slow uploads together get only half of the pool.
 */
public final class Uploads {
    private static final int SMALL_BYTES = 128 * 1024;
    private static final int SLOW_SECONDS = 2;
    private static final int DEADLINE_SECONDS = 120;
    private static final int LINGER_SECONDS = 2;

    /** Room for the largest frame that is still answered, and for a largest message beside the slow ones. */
    private static final int MIN_POOL_MESSAGES = 12;

    private static final String NO_ROOM = "Too many large messages are arriving at once. Try again.";

    private final Pool memory;

    public Uploads(MemoryBudget budget, Limits limits) {
        long minBytes = (long) MIN_POOL_MESSAGES * limits.maxMessageBytes();
        memory = budget.pool("uploads", Math.max(budget.heapBytes() / 8, minBytes));
    }

    /** @param afterDecoder the name of a handler that gets decoded requests and frames */
    public void watch(ChannelPipeline pipeline, String afterDecoder) {
        Arriving arriving = new Arriving(true);
        pipeline.addFirst(arriving).addBefore(afterDecoder, null, new Arrived(arriving));
        pipeline.channel().closeFuture().addListener(closed -> arriving.finish());
    }

    /**
     * For another protocol, whose bytes pass the handler of this name. A refusal comes as an exception.
     *
     * @return to be run whenever a whole message has arrived
     */
    public Runnable watchBytes(ChannelPipeline pipeline, String decoder) {
        Arriving arriving = new Arriving(false);
        pipeline.addBefore(decoder, null, arriving).channel().closeFuture().addListener(closed -> arriving.finish());
        return arriving::finish;
    }

    private record Large(Lease lease, Future<?> checks) {}

    private final class Arriving extends ChannelInboundHandlerAdapter {
        private final boolean beginsAsHttp;
        private long received;
        private int largeSeconds;
        private boolean refused;
        private @Nullable Large large;

        Arriving(boolean beginsAsHttp) {
            this.beginsAsHttp = beginsAsHttp;
        }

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

        /** The same read may hold the start of the next message. Those bytes, at most one read, go uncounted. */
        void finish() {
            received = 0;
            if (large != null) {
                large.checks.cancel(false);
                large.lease.release();
                large = null;
            }
        }

        private void count(ChannelHandlerContext ctx) {
            if (!memory.hasRoom(this, received)) {
                refuse(ctx, NO_ROOM);
            } else if (large == null) {
                largeSeconds = 0;
                Future<?> checks = ctx.executor()
                        .scheduleWithFixedDelay(() -> checkSlow(ctx), SLOW_SECONDS, SLOW_SECONDS, SECONDS);
                large = new Large(memory.lease(this, received), checks);
            } else {
                large.lease.resize(received);
            }
        }

        private void checkSlow(ChannelHandlerContext ctx) {
            largeSeconds += SLOW_SECONDS;
            if (largeSeconds >= DEADLINE_SECONDS) {
                refuse(ctx, "The upload took over " + DEADLINE_SECONDS + " s. Send less at a time.");
            } else if (memory.usedBytes() > memory.sizeBytes() / 2) {
                refuse(ctx, NO_ROOM);
            }
        }

        private void refuse(ChannelHandlerContext ctx, String detail) {
            if (refused) {
                return;
            }
            refused = true;
            Refusal refusal = Refusal.unavailable(detail);
            if (!beginsAsHttp || ctx.pipeline().get(WebSocket13FrameDecoder.class) != null) {
                ctx.fireExceptionCaught(refusal);
            } else {
                // Reactor Netty would report a failed body twice, and log the second time as an error.
                ctx.pipeline().context(Arrived.class).writeAndFlush(EarlyRefusal.of(refusal));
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
