package dev.shardwire.server.web.feed;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** A service's side of a feed. */
public interface Feed {
    /**
     * What follows the cursor: at once if there is any, or else when some comes, or an empty page after {@code wait}. The
     * caller cancels when it loses interest.
     */
    Mono<Page> read(@Nullable String cursor, Duration wait);

    /**
     * @param json the long poll's body, and the data of one event, in parts that other pages may share
     * @param cursor where the next read starts, and the event's id; one line of text
     * @param isEmpty true if it holds nothing but a cursor
     */
    record Page(List<byte[]> json, String cursor, boolean isEmpty) {
        public Page(byte[] json, String cursor, boolean isEmpty) {
            this(List.of(json), cursor, isEmpty);
        }
    }
}
