package dev.shardwire.bench.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Serves every connection on the caller's thread, and only while the caller waits here. */
public final class Loop implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Selector selector;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    public Loop() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void run(Workload workload, Duration length) {
        long end = System.nanoTime() + length.toNanos();
        while (System.nanoTime() - end < 0) {
            workload.send();
            turn();
        }
    }

    public void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Waited " + PATIENCE.toSeconds() + " s for " + what);
            }
            turn();
        }
        throwFailure();
    }

    /** For a client's own thread: there is room to send, or the wait may be over. */
    public void wake() {
        selector.wakeup();
    }

    /** For a client's own thread, which would only log what it throws: fails the run with the first such cause. */
    public void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    @Override
    public void close() {
        if (!selector.isOpen()) {
            return;
        }
        try (selector) {
            for (SelectionKey key : selector.keys()) {
                key.channel().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    SelectionKey register(SocketChannel channel, Connection connection) throws IOException {
        return channel.register(
                selector, channel.isConnected() ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT, connection);
    }

    private void turn() {
        try {
            selector.select(key -> ((Connection) key.attachment()).onReady(), 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throwFailure();
    }

    private void throwFailure() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new IllegalStateException(cause);
        }
    }
}
