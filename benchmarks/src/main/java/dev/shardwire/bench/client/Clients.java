package dev.shardwire.bench.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One product's Java client on its defaults. Each role gets a connection of its own, and holds by the time that its method
 * returns. Handlers run on the client's threads.
 */
interface Clients extends AutoCloseable {
    String TOPIC = "world.event";

    @FunctionalInterface
    interface Publisher {
        /** Gives the server's answer, or null if the protocol has none. */
        @Nullable
        CompletableFuture<?> publish(byte[] payload);
    }

    Publisher publisher();

    /** Its messages are stored nowhere. */
    Publisher transientPublisher();

    void subscribe(Consumer<byte[]> listener);

    Function<byte[], CompletableFuture<byte[]>> caller();

    void serve(UnaryOperator<byte[]> handler);

    /** Starts the workers of one queue. Each acknowledges a job when the handler has returned. */
    void work(int workers, Consumer<byte[]> handler);

    Publisher jobPublisher();

    /** Asks the server. */
    long unacknowledgedJobs();

    @Override
    void close();
}
