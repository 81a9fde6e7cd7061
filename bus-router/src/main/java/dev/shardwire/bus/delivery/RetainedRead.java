package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Decoder;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the retained values that reach a bus, oldest first and a page at a time. On the state loop.
 *
 * <p>Its first call to Redis fixes the <em>cut</em>, a place in the log, and brings the values too if they are few. It
 * returns only values from before the cut. One that is replaced before its page is read is left out, since its
 * successor is in the log after the cut.
 */
public final class RetainedRead {
    static final int PAGE_BYTES = 256 * 1024;

    private static final Duration MAX_WAIT_FOR_ROOM = Duration.ofSeconds(2);
    private static final int TOPICS_A_CALL = 1000;
    private static final int BYTES_FOR_EACH_LISTED = 200;
    private static final Comparator<Cursor> OLDEST_FIRST =
            Comparator.comparing(Cursor::epoch).thenComparingLong(Cursor::position);

    public interface Source {
        /** Completes once the state is as new as the listing. It sends up to so many bytes of the newest values along. */
        CompletableFuture<Listing> list(List<RetainedTopic> topics, int valueBytes);

        /** Those that are still kept, by their ids. */
        CompletableFuture<Map<String, byte[]>> values(List<String> ids);
    }

    /** @param pool for the listings and pages of all reads */
    public record Access(Source source, Pool pool) {}

    /**
     * @param at the end of the log when it was made
     * @param topics how many of those asked for it covers
     */
    public record Listing(Cursor at, int topics, List<Listed> listed, Map<String, byte[]> values) {}

    public record Listed(Cursor id, String busId, Reach reach, int bytes) {}

    private final Dispatcher dispatcher;
    private final Access access;
    private final String busId;
    private final String pattern;
    private final Lease lease;
    private final CompletableFuture<Cursor> opened;
    private final Queue<Listed> unread = new PriorityQueue<>(Comparator.comparing(Listed::id, OLDEST_FIRST));
    private final Map<String, byte[]> atHand = new HashMap<>();
    private boolean leftAnyOut;
    private volatile boolean closed;

    /** @param memory of the reader, whose share it takes until it is {@linkplain #close closed} */
    public RetainedRead(Dispatcher dispatcher, ReaderMemory memory, String busId, String pattern) {
        this.dispatcher = dispatcher;
        this.busId = busId;
        this.pattern = pattern;
        access = dispatcher.retained();
        var granted = new CompletableFuture<Boolean>();
        lease = memory.await(access.pool, PAGE_BYTES, () -> granted.complete(true));
        dispatcher.history().after(MAX_WAIT_FOR_ROOM, () -> granted.completeExceptionally(busy()));
        opened = granted.thenCompose(turn -> listAll());
    }

    /** Completes with the cut, once pages can be read. */
    public CompletableFuture<Cursor> opened() {
        return opened;
    }

    /** Passes over the value with this id, and all that are older. */
    public void skipThrough(Cursor id) {
        unread.removeIf(listed -> OLDEST_FIRST.compare(listed.id, id) <= 0);
    }

    public boolean hasMore() {
        return !unread.isEmpty();
    }

    /** Whether a value has been passed over because it was replaced, or came after the cut. */
    public boolean leftAnyOut() {
        return leftAnyOut;
    }

    /** The next values, which end once they pass this size. It may be empty although there are more. */
    public CompletableFuture<NumberedBatch> next(int maxBytes) {
        List<Listed> page = new ArrayList<>();
        long bytes = 0;
        while (bytes < maxBytes && hasMore()) {
            bytes += unread.element().bytes;
            page.add(unread.remove());
        }
        hold(bytes);
        List<String> missing = page.stream()
                .map(listed -> listed.id.toString())
                .filter(id -> !atHand.containsKey(id))
                .toList();
        return missing.isEmpty()
                ? CompletableFuture.completedFuture(batchOf(page))
                : access.source.values(missing).thenApply(values -> {
                    atHand.putAll(values);
                    return batchOf(page);
                });
    }

    /** Any thread may call it. */
    public void close() {
        closed = true;
        lease.release();
    }

    private CompletableFuture<Cursor> listAll() {
        List<RetainedTopic> topics = topics();
        if (topics.isEmpty()) {
            return CompletableFuture.completedFuture(dispatcher.state().head());
        }
        return list(topics, PAGE_BYTES).thenCompose(first -> {
            atHand.putAll(first.values);
            take(first, first.at);
            // Asked again, as topics may have got their first values between this replica's state and the cut.
            Set<RetainedTopic> done = Set.copyOf(topics.subList(0, first.topics));
            return listRest(
                    topics().stream().filter(topic -> !done.contains(topic)).toList(), first.at);
        });
    }

    private CompletableFuture<Cursor> listRest(List<RetainedTopic> topics, Cursor cut) {
        if (topics.isEmpty()) {
            return CompletableFuture.completedFuture(cut);
        }
        if (closed || (access.pool.isOverdrawn() && access.pool.usedBytes() > heldBytes(0))) {
            throw busy();
        }
        return list(topics, 0).thenCompose(listing -> {
            take(listing, cut);
            return listRest(topics.subList(listing.topics, topics.size()), cut);
        });
    }

    private CompletableFuture<Listing> list(List<RetainedTopic> topics, int valueBytes) {
        return access.source.list(topics.subList(0, Math.min(TOPICS_A_CALL, topics.size())), valueBytes);
    }

    private List<RetainedTopic> topics() {
        Bus bus = busOf(busId);
        return bus == null ? List.of() : dispatcher.state().retained().reaching(bus, pattern);
    }

    private void take(Listing listing, Cursor cut) {
        Bus reader = busOf(busId);
        for (Listed listed : listing.listed) {
            Bus holder = busOf(listed.busId);
            boolean reaches = reader != null && holder != null && listed.reach.covers(holder, reader);
            if (reaches && OLDEST_FIRST.compare(listed.id, cut) <= 0) {
                unread.add(listed);
            } else {
                leftAnyOut |= reaches;
            }
        }
        hold(0);
    }

    private NumberedBatch batchOf(List<Listed> page) {
        Batch batch = new Batch(0);
        for (Listed listed : page) {
            byte[] stored = atHand.remove(listed.id.toString());
            Bus holder = busOf(listed.busId);
            leftAnyOut |= stored == null;
            if (stored != null && holder != null) {
                LoggedMessage value = Decoder.message(stored);
                var envelope = new Envelope(
                        value.envelope().topic(),
                        holder.path(),
                        0,
                        value.envelope().audience());
                batch.add(new LoggedMessage(
                        envelope,
                        value.data(),
                        listed.id.toString(),
                        value.attributes().as(Attributes.Kind.RETAINED)));
            }
        }
        Cursor cut = opened.join();
        return new NumberedBatch(cut.epoch(), cut.epoch(), cut.entry(), batch, 0);
    }

    private void hold(long pageBytes) {
        lease.resize(heldBytes(pageBytes));
    }

    private long heldBytes(long pageBytes) {
        return (atHand.isEmpty() ? 0 : PAGE_BYTES) + pageBytes + (long) unread.size() * BYTES_FOR_EACH_LISTED;
    }

    private static Refusal busy() {
        return Refusal.unavailable("Too many retained values are being read at once. Try again.");
    }

    private @Nullable Bus busOf(String id) {
        return dispatcher.state().forest().withId(id);
    }
}
