package dev.shardwire.bus.mqtt.packet;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a client's bytes into whole packets, and passes on each that is well-formed. At the first that is not, it passes on
 * an {@link MqttRefusal}, and discards the rest. Netty's decoder alone would wait for a packet that is too large, and read
 * past the end of one that is too short.
 */
final class PacketFramer extends ByteToMessageDecoder {
    /** The event that has it go on with what it has held back while the channel was not to be read. */
    static final Object RESUME = new Object();

    /** Room for the largest will and password that the standard allows. */
    private static final int MAX_CONNECT_BYTES = 160 * 1024;

    private static final int CONNECT = 0x10;

    /** So many packets behind the CONNECT are read before the login is done. Nobody's share covers them yet. */
    private static final int MAX_EARLY_PACKETS = 256;

    private static final int READ_BYTES = 64 * 1024;

    private final int maxPacketBytes;
    private final PacketCheck check;
    private Runnable onWhole = () -> {};
    private boolean hasConnected;
    private boolean isBroken;
    private int earlyPacketsLeft = MAX_EARLY_PACKETS;
    private boolean isPaused;
    private @Nullable Object endOfInput;

    PacketFramer(int maxPacketBytes, PacketCheck check) {
        this.maxPacketBytes = maxPacketBytes;
        this.check = check;
    }

    void afterEachPacket(Runnable action) {
        onWhole = action;
    }

    void discardTheRest() {
        isBroken = true;
    }

    private void resume(ChannelHandlerContext ctx) throws Exception {
        earlyPacketsLeft = 0;
        if (isPaused) {
            isPaused = false;
            channelRead(ctx, Unpooled.EMPTY_BUFFER);
            channelReadComplete(ctx);
        }
        Object end = endOfInput;
        if (end != null) {
            endOfInput = null;
            userEventTriggered(ctx, end);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) throws Exception {
        if (RESUME.equals(event)) {
            resume(ctx);
        } else if (isPaused && event instanceof ChannelInputShutdownEvent) {
            endOfInput = event;
        } else {
            super.userEventTriggered(ctx, event);
        }
    }

    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf in, List<Object> out) {
        // One WebSocket frame may hold millions of packets, each far larger once it is decoded.
        isPaused = !isBroken && !ctx.channel().config().isAutoRead() && earlyPacketsLeft == 0;
        if (isPaused) {
            return;
        }
        try {
            int bytes = isBroken ? 0 : sizeOf(in);
            if (bytes > 0 && bytes <= in.readableBytes()) {
                check.check(in.slice(in.readerIndex(), bytes));
                hasConnected = true;
                out.add(in.readRetainedSlice(bytes));
                earlyPacketsLeft = Math.max(0, earlyPacketsLeft - 1);
                if (in.readableBytes() <= READ_BYTES) {
                    onWhole.run();
                }
            }
        } catch (MqttRefusal refusal) {
            isBroken = true;
            out.add(refusal);
        }
        if (isBroken) {
            in.skipBytes(in.readableBytes());
        }
    }

    /** 0 while its length is not there yet. */
    private int sizeOf(ByteBuf in) {
        int first = in.getUnsignedByte(in.readerIndex());
        if (hasConnected == (first == CONNECT)) {
            throw MqttRefusal.protocolError("CONNECT is the first packet, and comes only once.");
        }
        int length = 0;
        for (int digits = 1; digits < in.readableBytes(); digits++) {
            int digit = in.getUnsignedByte(in.readerIndex() + digits);
            length |= (digit & 0x7F) << (7 * (digits - 1));
            if (digit < 0x80) {
                return requireRoom(1 + digits + length);
            } else if (digits == 4) {
                throw MqttRefusal.malformed("The Remaining Length has over four bytes.");
            }
        }
        return 0;
    }

    private int requireRoom(int bytes) {
        int most = hasConnected ? maxPacketBytes : Math.min(maxPacketBytes, MAX_CONNECT_BYTES);
        if (bytes > most) {
            throw new MqttRefusal(
                    Reason.PACKET_TOO_LARGE, "The packet has " + bytes + " bytes, over the limit of " + most + ".");
        }
        return bytes;
    }
}
