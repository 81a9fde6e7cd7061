package dev.shardwire.bus.mqtt.packet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.server.web.request.Uploads;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.Paced;
import dev.shardwire.wire.socket.ReadGuard;
import dev.shardwire.wire.socket.WireSocket;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.netty.NettyPipeline;

/** One MQTT connection on its event loop, over TCP or a WebSocket. Any thread may call its public methods. */
public final class MqttSocket extends ChannelInboundHandlerAdapter implements Paced {
    private static final Logger log = LoggerFactory.getLogger(MqttSocket.class);

    private static final int STALL_SECONDS = 30;

    private static final int PACKETS_A_HOP = 1024;
    private static final String FRAMER = "mqttFramer";
    private static final String IDLE = "mqttIdle";

    /** Called on the event loop. */
    public interface Listener {
        /** The last of all is {@link Packet.Closed}. */
        void onPackets(List<Packet> packets, int bytes);

        /** The connection must end now, ahead of any packet that still waits. */
        void onFault(MqttRefusal why);
    }

    private final Channel channel;

    private final PacketCheck check = new PacketCheck();
    private final PacketReader reader;
    private final PacketFramer framer;
    private final SocketWriter writer;
    private final Listener listener;
    private List<Packet> arrived = new ArrayList<>(0);
    private int arrivedBytes;

    private boolean takesPackets = true;

    /** Call it on the channel's event loop. After a CONNECT it reads no more until {@link #loggedIn}. */
    public MqttSocket(
            Channel channel,
            boolean isWebSocket,
            Limits limits,
            Uploads uploads,
            Function<MqttSocket, Listener> listeners) {
        this.channel = channel;
        writer = new SocketWriter(channel, isWebSocket);
        reader = new PacketReader(limits);
        listener = listeners.apply(this);
        framer = new PacketFramer(limits.maxMessageBytes(), check);
        ChannelPipeline pipeline = channel.pipeline().addFirst(ReadGuard.INSTANCE);
        if (isWebSocket) {
            pipeline.addBefore(NettyPipeline.ReactiveBridge, null, new WebSocketBytes());
        }
        pipeline.addBefore(NettyPipeline.ReactiveBridge, IDLE, new IdleStateHandler(0, 0, 0))
                .addBefore(NettyPipeline.ReactiveBridge, FRAMER, framer)
                .addBefore(NettyPipeline.ReactiveBridge, null, new MqttDecoder(Integer.MAX_VALUE, Integer.MAX_VALUE))
                .addBefore(NettyPipeline.ReactiveBridge, null, this);
        framer.afterEachPacket(uploads.watchBytes(pipeline, FRAMER));
        channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        // A client may send its last packets and close while they still wait to be read.
        channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        channel.config().setAutoRead(true);
        channel.closeFuture().addListener(closed -> {
            writer.drain();
            finishReading(new Packet.Closed());
        });
    }

    /** For one whose CONNECT may have been refused before it was read. */
    public Dialect plainDialect() {
        return Dialect.plain(check.level());
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    /** @param keepAliveSeconds 0 for none */
    public void loggedIn(int keepAliveSeconds) {
        onLoop(() -> {
            if (channel.isActive()) {
                channel.pipeline()
                        .replace(
                                IDLE,
                                IDLE,
                                new IdleStateHandler(keepAliveSeconds * 1500L, STALL_SECONDS * 1000L, 0, MILLISECONDS));
                readOn();
            }
        });
    }

    /** @param parts each a {@code byte[]}, or a {@link WireSocket.Written} that waits for all before it */
    public void write(List<Object> parts) {
        onLoop(() -> writer.write(parts));
    }

    @Override
    public void whenWritten(WireSocket.Written callback) {
        write(List.of(callback));
    }

    @Override
    public long unsentBytes() {
        return writer.unsentBytes();
    }

    @Override
    public void setReading(boolean reading) {
        if (!reading && loop().inEventLoop()) {
            // Or the read that is under way would go on.
            channel.config().setAutoRead(false);
        }
        onLoop(() -> {
            if (reading || writer.isClosing()) {
                readOn();
            } else {
                channel.config().setAutoRead(false);
            }
        });
    }

    /** Has the connection end after the packets that have arrived. */
    public void breakOff(MqttRefusal why) {
        onLoop(() -> stop(why));
    }

    /** Writes what is queued, then this packet. Only the first call counts. */
    public void close(byte[] lastPacket) {
        onLoop(() -> {
            takesPackets = false;
            framer.discardTheRest();
            writer.close(lastPacket);
            readOn();
        });
    }

    public void cut() {
        channel.close();
    }

    public CompletableFuture<Void> closed() {
        var closed = new CompletableFuture<Void>();
        channel.closeFuture().addListener(done -> closed.complete(null));
        return closed;
    }

    public String remoteAddress() {
        return String.valueOf(channel.remoteAddress());
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {

        try {
            if (message instanceof MqttRefusal refusal) {
                stop(refusal);
            } else if (takesPackets) {
                take((MqttMessage) message);
            }
        } catch (MqttRefusal refusal) {
            stop(refusal);
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        handOver();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        if (channel.isWritable()) {
            onLoop(writer::drain);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent && writer.hasSaidAll()) {
            ctx.close();
        } else if (event instanceof ChannelInputShutdownEvent) {
            finishReading(new Packet.Closed());
        } else if (event instanceof IdleStateEvent idle) {
            if (idle.state() == IdleState.READER_IDLE && channel.config().isAutoRead()) {
                listener.onFault(new MqttRefusal(
                        Reason.KEEP_ALIVE_TIMEOUT, "Nothing came for one and a half times the Keep Alive."));
            } else if (idle.state() == IdleState.WRITER_IDLE && !channel.isWritable()) {
                listener.onFault(new MqttRefusal(
                        Reason.QUOTA_EXCEEDED, "The client has read nothing for " + STALL_SECONDS + " s."));
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (cause instanceof MqttRefusal refusal) {
            stop(refusal);
        } else if (cause instanceof Refusal refusal) {
            stop(MqttRefusal.of(refusal));
        } else {
            if (!(cause instanceof IOException || cause instanceof CorruptedWebSocketFrameException)) {
                log.error("Closing an MQTT connection after an unexpected failure", cause);
            }
            ctx.close();
        }
    }

    private void take(MqttMessage message) {
        Packet packet = reader.read(message);
        arrived.add(packet);
        arrivedBytes += message.fixedHeader().remainingLength();
        if (packet instanceof Packet.Connect) {
            channel.config().setAutoRead(false);
        }
        takesPackets = !(packet instanceof Packet.Disconnect);
        if (arrived.size() == PACKETS_A_HOP) {
            handOver();
        }
    }

    private void stop(MqttRefusal why) {
        framer.discardTheRest();
        if (takesPackets) {
            finishReading(new Packet.Broken(why));
        }
    }

    private void finishReading(Packet last) {
        takesPackets = false;
        arrived.add(last);
        handOver();
    }

    private void handOver() {
        if (!arrived.isEmpty()) {
            listener.onPackets(arrived, arrivedBytes);
            arrived = new ArrayList<>(0);
            arrivedBytes = 0;
        }
    }

    private void readOn() {
        if (channel.isActive()) {
            channel.config().setAutoRead(true);
            channel.pipeline().get(IdleStateHandler.class).resetReadTimeout();
            channel.pipeline().fireUserEventTriggered(PacketFramer.RESUME);
        }
    }

    private void onLoop(Runnable task) {
        try {
            loop().execute(task);
        } catch (RejectedExecutionException stopping) {
            // A loop closes its sockets as it shuts down, so nothing is left to do for this one.
        }
    }
}
