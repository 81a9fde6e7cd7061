package dev.shardwire.server.web.feed;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A service's side of one request for a feed. {@link LongPoll} calls it on the service's state loop, one read at a time,
 * and does all the waiting. A page has been written by the time of the next call, so its leases can go then.
 */
public interface Feed {
    /**
     * Reads what follows the cursor now. It may throw a refusal, or fail with one.
     *
     * @param mayWait if false, the result must be a {@link Page}, even an empty one
     */
    CompletableFuture<Result> read(@Nullable String cursor, boolean mayWait);

    /** The response has ended. A read may still be under way, but no other follows. */
    void close();

    sealed interface Result {}

    /**
     * @param json the long poll's body, and the data of one event, in parts that other pages may share
     * @param cursor where the next read starts, and the event's id; one line of text
     * @param isEmpty true if it holds nothing but a cursor
     */
    record Page(List<byte[]> json, String cursor, boolean isEmpty) implements Result {}

    /**
     * There is nothing to answer with yet. Both this result and {@code more} must be completed on the state loop.
     *
     * @param cursor where the next read starts
     * @param more the service completes it with true when another read may find more. If the wait ends first, the long
     *     poll completes it with false
     */
    record NoNews(@Nullable String cursor, CompletableFuture<Boolean> more) implements Result {}
}
