package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import reactor.core.publisher.Mono;

/**
 * Waits for the log to grow, with a blocking {@code XREAD} of its index on a connection of its own. The index has no
 * payloads, so a replica is never sent its own writes back. The watcher only saves time: while it is broken or frozen,
 * the store's heartbeat brings the same news.
 */
final class LogWatcher {
    /** Well within the {@link SilenceTimeout}, so that a quiet log is not taken for a dead connection. */
    private static final StreamReadOptions NEXT_ENTRY =
            StreamReadOptions.empty().count(1).block(Duration.ofMillis(750));

    private final ConnectionKeeper keeper;
    private final Executor loop;
    private final ByteBuffer indexKey;
    private final Runnable onWaitEnded;
    private @Nullable StoreConnection connection;
    private boolean waiting;
    private long heard;

    LogWatcher(ConnectionKeeper keeper, Executor loop, String indexKey, Runnable onWaitEnded) {
        this.keeper = keeper;
        this.loop = loop;
        this.indexKey = UTF_8.encode(indexKey);
        this.onWaitEnded = onWaitEnded;
    }

    /** The highest entry number heard of since {@link #close}. */
    long heard() {
        return heard;
    }

    /** Replaces the connection, if it has failed or was closed. */
    void open() {
        if (connection == null) {
            connection = keeper.anotherConnection();
        }
    }

    void awaitEntryAfter(long sequence) {
        StoreConnection used = connection;
        if (used != null && !waiting) {
            waiting = true;
            // Behind the sockets that the last entry has given something to write, which should not wait for this call.
            loop.execute(() -> {
                if (used == connection) {
                    read(used, sequence);
                }
            });
        }
    }

    void close() {
        heard = 0;
        disconnect();
    }

    @SuppressWarnings("unchecked") // xRead takes its offsets as generic varargs.
    private void read(StoreConnection used, long sequence) {
        Mono<Long> next = used.streamCommands()
                .xRead(NEXT_ENTRY, StreamOffset.create(indexKey, ReadOffset.from(Long.toString(sequence))))
                .reduce(
                        heard,
                        (earlier, entry) -> LogPage.sequenceOf(entry.getId().getValue()));
        used.call(next).whenComplete((newest, failure) -> {
            if (used == connection && failure == null) {
                waiting = false;
                heard = newest;
                onWaitEnded.run();
            } else if (used == connection) {
                disconnect();
            }
        });
    }

    private void disconnect() {
        StoreConnection closing = connection;
        connection = null;
        waiting = false;
        if (closing != null) {
            closing.close();
        }
    }
}
