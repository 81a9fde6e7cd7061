package dev.shardwire.bus.relay;

import dev.shardwire.server.redis.PubSub;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what one turn of the state loop has for each channel into a batch. It has no bound of its own: whoever adds a
 * caller's data keeps the lease for it until its batch has been {@link Sent}.
 */
final class Outbox {
    private static final int BATCH_BYTES = 128 * 1024;

    interface Sent {
        /** Redis did not answer, so it may have reached anybody. */
        long UNKNOWN = -1;

        void sent(long receivers);
    }

    static final class Batch {
        final Records records = new Records();
        /** What the last {@code ENVELOPE} in it was written from. */
        @Nullable
        Object envelope;

        private final List<Sent> waiting = new ArrayList<>();

        Records then(Sent callback) {
            waiting.add(callback);
            return records;
        }
    }

    private final PubSub channels;
    private final Executor loop;
    private final Consumer<Records> header;
    private final Map<String, Batch> open = new LinkedHashMap<>();

    Outbox(PubSub channels, Executor loop, Consumer<Records> header) {
        this.channels = channels;
        this.loop = loop;
        this.header = header;
    }

    /** The batch to which one record is to be added now. */
    Batch to(String channel) {
        Batch batch = open.get(channel);
        if (batch != null && batch.records.size() < BATCH_BYTES) {
            return batch;
        }
        if (batch != null) {
            flush();
        }
        if (open.isEmpty()) {
            loop.execute(this::flush);
        }
        batch = new Batch();
        header.accept(batch.records);
        open.put(channel, batch);
        return batch;
    }

    /** What is added after this arrives after all that was added before, also on another channel. */
    void flush() {
        // Queued, as a failure may come at once and make its callback add more.
        open.forEach((channel, batch) -> channels.publish(channel, batch.records.toBytes())
                .whenCompleteAsync(
                        (receivers, failure) ->
                                batch.waiting.forEach(one -> one.sent(failure == null ? receivers : Sent.UNKNOWN)),
                        loop));
        open.clear();
    }
}
