package dev.shardwire.bus.mqtt.packet;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.socket.WireSocket;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** Writes a connection's bytes as fast as it takes them, and closes it after the last. On its event loop. */
final class SocketWriter {
    private static final int CLOSE_DEADLINE_SECONDS = 5;

    private final Channel channel;
    private final boolean isWebSocket;
    private final Unwritten unwritten = new Unwritten();
    private boolean isClosing;
    private boolean hasSaidAll;

    SocketWriter(Channel channel, boolean isWebSocket) {
        this.channel = channel;
        this.isWebSocket = isWebSocket;
    }

    /** Any thread may call it. */
    long unsentBytes() {
        return unwritten.bytes();
    }

    boolean isClosing() {
        return isClosing;
    }

    boolean hasSaidAll() {
        return hasSaidAll;
    }

    void write(List<Object> parts) {
        unwritten.add(parts);
        drain();
    }

    /** Only the first call counts. */
    void close(byte[] lastPacket) {
        if (!isClosing && channel.isActive()) {
            isClosing = true;
            Future<?> deadline = channel.eventLoop().schedule(() -> channel.close(), CLOSE_DEADLINE_SECONDS, SECONDS);
            channel.closeFuture().addListener(closed -> deadline.cancel(false));
            write(List.of(lastPacket));
        }
    }

    /** Call it when the channel takes more, or has closed. */
    void drain() {
        if (hasSaidAll || !channel.isActive()) {
            unwritten.discard();
            return;
        }
        while (!unwritten.isEmpty() && channel.isWritable()) {
            List<WireSocket.Written> markers = new ArrayList<>(0);
            channel.write(unwritten.take(channel.alloc(), markers))
                    .addListener(write -> markers.forEach(marker -> marker.accept(write.isSuccess())));
        }
        if (isClosing && unwritten.isEmpty()) {
            hasSaidAll = true;
            channel.write(
                            isWebSocket
                                    ? new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE)
                                    : Unpooled.EMPTY_BUFFER)
                    .addListener(written -> endOutput((DuplexChannel) channel));
        }
        channel.flush();
    }

    /** Closing with the client's bytes unread would be a reset, which wipes the last packet before it is read. */
    private static void endOutput(DuplexChannel channel) {
        if (channel.isInputShutdown()) {
            channel.close();
        } else {
            channel.shutdownOutput();
        }
    }
}
