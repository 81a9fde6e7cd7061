package dev.shardwire.wire.socket;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Run;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundInvoker;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.netty.Connection;

/**
 * One open WebSocket, at either end. Any thread may call it. Frames leave in the order of the calls, and the arrays
 * handed in are kept until written, so they may be shared between sockets but not changed.
 */
public final class WireSocket implements Paced {
    /** Called on the socket's event loop. The arrays are the listener's to keep. */
    public interface Listener {
        void onText(byte[] text);

        default void onBinary(byte[] frame) {}

        /** Called once, and last, as soon as either end starts to close. */
        void onClose(CloseReason reason);
    }

    public interface Written {
        /** @param written false if the socket closed first */
        void accept(boolean written);

        /**
         * Called instead if the socket closed with this callback still queued. The frame before it then certainly never
         * left, provided that both were queued while holding the socket's monitor.
         */
        default void discarded() {
            accept(false);
        }

        /**
         * Whether it is called on the {@linkplain #sendsFrom sender's executor}. All that one write confirms then go there
         * together, and so their answers leave together too.
         */
        default boolean runsOnSender() {
            return false;
        }
    }

    private static final Logger log = LoggerFactory.getLogger(WireSocket.class);

    private final Channel channel;

    /** Just past the frame encoder. Flushes and framed bytes start there, which spares them most handlers. */
    private final ChannelOutboundInvoker pastEncoder;

    private final long maxUnsentBytes;
    private final Outbox outbox;
    private final SocketHandler handler;
    private volatile Executor sender = Runnable::run;
    private boolean drainScheduled;
    private @Nullable CloseReason closing;

    private WireSocket(Channel channel, SocketSettings settings, Function<WireSocket, Listener> listener) {
        this.channel = channel;
        // A channel that has closed meanwhile has no handlers.
        this.pastEncoder = requireNonNullElse(channel.pipeline().context(WebSocket13FrameEncoder.class), channel);
        this.maxUnsentBytes = settings.maxUnsentBytes();
        this.outbox = new Outbox(settings.isService(), settings.batchBytes());
        this.handler = new SocketHandler(this, settings.silence(), listener);
    }

    /** Takes over a connection whose handshake is done. Call it on the connection's event loop. */
    public static WireSocket attach(
            Connection connection, SocketSettings settings, Function<WireSocket, Listener> listener) {
        WireSocket socket = new WireSocket(connection.channel(), settings, listener);
        connection.channel().pipeline().addFirst(ReadGuard.INSTANCE);
        connection.addHandlerLast(new WebSocketFrameAggregator(settings.maxFrameBytes()));
        connection.addHandlerLast(socket.handler);
        return socket;
    }

    /**
     * Names the executor whose tasks do most of the sending. Writing then starts after the task that sends, so that its
     * frames leave together.
     */
    public void sendsFrom(Executor executor) {
        sender = executor;
    }

    /**
     * Queues one JSON object, in parts so that what many receivers share is encoded once. False if the socket is closed,
     * or closes now as {@code slow-consumer}.
     */
    public boolean send(byte[]... parts) {
        return sendEach(parts, parts.length);
    }

    /** Queues several JSON objects of {@code partsEach} parts each. The outer array becomes the socket's own. */
    public boolean sendEach(byte[][] parts, int partsEach) {
        return queue(Texts.ofParts(parts, partsEach), bytesOf(parts));
    }

    /**
     * Queues a JSON object for each tail, all with this head. The outer array may be shared too, and is kept until its
     * last tail is written, so keep it short.
     */
    public boolean sendEach(byte[] head, byte[][] tails) {
        return queue(Texts.ofSharedTails(head, tails), (long) head.length * tails.length + bytesOf(tails));
    }

    /** Queues one binary frame, which is written whole, so keep it small. */
    public synchronized boolean sendBinary(byte[]... parts) {
        long bytes = bytesOf(parts);
        if (!admits(bytes)) {
            return false;
        }
        outbox.addBinary(parts, (int) bytes);
        return true;
    }

    /** Queues a {@link Run}. Its head is a JSON object in two parts, so that many sockets can share the second. */
    public boolean sendRun(byte[] headStart, byte[] headEnd, byte[] body) {
        return sendBinary(Run.lengthOf(headStart.length + headEnd.length), headStart, headEnd, body);
    }

    /**
     * Calls back once all that is queued now has been handed to the operating system: on the socket's event loop, unless it
     * {@linkplain Written#runsOnSender asks otherwise}. Sending the next page from the callback paces a catch-up by its receiver.
     */
    @Override
    public synchronized void whenWritten(Written callback) {
        if (admits(0)) {
            outbox.addMarker(callback);
        } else {
            onLoop(() -> tell(List.of(callback), marker -> marker.accept(false)));
        }
    }

    @Override
    public synchronized long unsentBytes() {
        return outbox.bytes();
    }

    public synchronized boolean isOpen() {
        return closing == null;
    }

    /** Not reading slows a fast sender, and does not count as its silence. */
    @Override
    public void setReading(boolean reading) {
        if (!reading && loop().inEventLoop()) {
            // Or the read that is under way would go on, for up to a megabyte.
            channel.config().setAutoRead(false);
        }
        onLoop(() -> channel.config().setAutoRead(reading || !isOpen()));
    }

    /** Writes what is queued, then the close frame. The first reason wins. */
    public synchronized void close(CloseReason reason) {
        if (closing == null) {
            closing = reason;
            onLoop(() -> handler.onClosing(reason));
            scheduleDrain();
        }
    }

    /** Drops the connection without waiting for the other end's close frame. Call it after {@link #close}. */
    public void cut() {
        onLoop(handler::cut);
    }

    /** Completes when the connection is gone. */
    public CompletableFuture<Void> closed() {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        channel.closeFuture().addListener(done -> closed.complete(null));
        return closed;
    }

    public String remoteAddress() {
        return String.valueOf(channel.remoteAddress());
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    /** Closes without writing what is queued. */
    synchronized void abandon(CloseReason reason) {
        List<Written> markers = new ArrayList<>();
        outbox.discard(markers);
        onLoop(() -> tell(markers, Written::discarded));
        close(reason);
    }

    synchronized void scheduleDrain() {
        if (!drainScheduled) {
            drainScheduled = true;
            onLoop(this::drain);
        }
    }

    private void onLoop(Runnable task) {
        try {
            loop().execute(task);
        } catch (RejectedExecutionException stopping) {
            // A loop closes its sockets as it shuts down, so nothing is left to do for this one.
        }
    }

    private void tell(List<Written> markers, Consumer<Written> call) {
        List<Written> later = new ArrayList<>();
        for (Written marker : markers) {
            if (marker.runsOnSender()) {
                later.add(marker);
            } else {
                call.accept(marker);
            }
        }
        if (!later.isEmpty()) {
            sender.execute(() -> later.forEach(marker -> tellAlone(marker, call)));
        }
    }

    private static void tellAlone(Written marker, Consumer<Written> call) {
        try {
            call.accept(marker);
        } catch (RuntimeException | Error e) {
            log.error("A callback failed after a write", e);
        }
    }

    private synchronized boolean queue(Texts texts, long bytes) {
        if (!admits(bytes)) {
            return false;
        }
        outbox.addTexts(texts, bytes);
        return true;
    }

    private static long bytesOf(byte[][] parts) {
        long bytes = 0;
        for (byte[] part : parts) {
            bytes += part.length;
        }
        return bytes;
    }

    private boolean admits(long bytes) {
        if (closing != null) {
            return false;
        }
        if (outbox.bytes() + bytes > maxUnsentBytes) {
            abandon(CloseReason.SLOW_CONSUMER);
            return false;
        }
        if (outbox.isEmpty()) {
            // Otherwise a drain is already due, or waits for the channel to take more.
            if (loop().inEventLoop()) {
                scheduleDrain();
            } else {
                sender.execute(this::scheduleDrain);
            }
        }
        return true;
    }

    private void drain() {
        synchronized (this) {
            drainScheduled = false;
        }
        boolean more = true;
        try {
            while (more && channel.isWritable()) {
                more = writeNext();
            }
        } catch (OutOfMemoryError noBuffer) {
            // No drain would follow, and the other end would wait for good without being told.
            abandon(CloseReason.INTERNAL_ERROR);
            throw noBuffer;
        }
        synchronized (this) {
            if (closing != null && outbox.isEmpty()) {
                handler.writeClose(closing);
            }
        }
        pastEncoder.flush();
    }

    private boolean writeNext() {
        List<Written> markers = new ArrayList<>();
        Object frame;
        synchronized (this) {
            if (outbox.isEmpty()) {
                return false;
            }
            frame = outbox.take(channel.alloc(), markers);
        }
        Object message = frame == null ? Unpooled.EMPTY_BUFFER : frame;
        ChannelOutboundInvoker next = message instanceof ByteBuf ? pastEncoder : channel;
        if (markers.isEmpty()) {
            next.write(message, channel.voidPromise());
        } else {
            next.write(message).addListener(write -> tell(markers, marker -> marker.accept(write.isSuccess())));
        }
        return true;
    }
}
