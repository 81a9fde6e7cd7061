package dev.shardwire.server.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.protocol.RedisCommand;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection on which Redis owes a reply and sends nothing for too long. This sits in Lettuce's pipeline
 * because only there do the bytes show. A command timeout would take a long queue or a large reply for an outage, and
 * the next connection would meet the same load.
 */
final class SilenceTimeout extends ChannelDuplexHandler {
    // Time is counted in ticks, so that a pause of this process is not blamed on Redis.
    private static final int TICK_MILLIS = 100;
    private static final int MAX_SILENT_TICKS = 15;

    /** Redis replies in order, so it owes nothing once this command is done. */
    private @Nullable RedisCommand<?, ?, ?> newest;

    private int silentTicks;

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Future<?> ticks =
                context.executor().scheduleWithFixedDelay(() -> tick(context), TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
        context.channel().closeFuture().addListener(closed -> ticks.cancel(false));
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof RedisCommand<?, ?, ?> command) {
            newest = command;
        }
        context.write(message, promise);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        silentTicks = 0;
        context.fireChannelReadComplete();
    }

    private void tick(ChannelHandlerContext context) {
        if (newest != null && !newest.isDone() && ++silentTicks > MAX_SILENT_TICKS) {
            newest.completeExceptionally(new IOException("no answer in " + TICK_MILLIS * MAX_SILENT_TICKS + " ms"));
            context.close();
        }
    }
}
