package dev.shardwire.wire.socket;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;

/**
 * Keeps a socket that is not to be read from being read. Netty's decoders ask for more whenever a read ends within a
 * message, which for a fast sender is nearly always.
 */
@ChannelHandler.Sharable
public final class ReadGuard extends ChannelOutboundHandlerAdapter {
    public static final ReadGuard INSTANCE = new ReadGuard();

    private ReadGuard() {}

    @Override
    public void read(ChannelHandlerContext ctx) {
        // Netty's epoll transport fails a read of a half-closed socket that it no longer watches.
        boolean hasEnded = ctx.channel() instanceof DuplexChannel duplex && duplex.isInputShutdown();
        if (ctx.channel().config().isAutoRead() && !hasEnded) {
            ctx.read();
        }
    }
}
