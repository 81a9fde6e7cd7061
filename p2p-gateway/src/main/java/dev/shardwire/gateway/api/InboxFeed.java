package dev.shardwire.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.redis.InboxReader;
import dev.shardwire.gateway.redis.Inboxes;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The feed of one request. Its page is under a lease until the next read, or the end. */
final class InboxFeed implements Feed {

    private static final byte[] OPENING = "{\"messages\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    record Query(String peer, @Nullable String prefix, int limit, boolean isStream) {}

    private final Inboxes inboxes;
    private final InboxReader reader;
    private final Query query;

    /** The empty page of a wait that ended with no change. Answering with it saves a second read of Redis. */
    private Inboxes.@Nullable Page unchanged;

    InboxFeed(Executor loop, Inboxes inboxes, Pool pool, Query query) {
        this.inboxes = inboxes;
        reader = new InboxReader(inboxes, pool, loop, query.peer);
        this.query = query;
    }

    @Override
    public CompletableFuture<Result> read(@Nullable String cursor, boolean mayWait) {
        Inboxes.Page known = unchanged;
        unchanged = null;
        if (known != null) {
            return CompletableFuture.completedFuture(answer(known));
        }
        InboxCursor after = InboxCursor.forReading(cursor, query.peer, query.prefix);
        // Asked for before the read, so that no change can fall between the two.
        CompletableFuture<Boolean> change = inboxes.nextChange(query.peer);
        return reader.read(after, query.limit, () -> change.complete(true))
                .<Result>thenApply(page -> mayWait && waitsOn(page) ? noNews(cursor, page, change) : answer(page))
                .whenComplete((result, failure) -> {
                    if (!(result instanceof NoNews)) {
                        change.complete(false);
                    }
                });
    }

    @Override
    public void close() {
        reader.close();
    }

    private NoNews noNews(@Nullable String cursor, Inboxes.Page page, CompletableFuture<Boolean> change) {
        change.thenAccept(changed -> unchanged = changed ? null : page);
        // The page's own cursor would lose the news of what was missed.
        return new NoNews(page.missed() ? cursor : page.cursor().text(), change);
    }

    private boolean waitsOn(Inboxes.Page page) {
        return page.isEmpty() || wouldMislead(page);
    }

    /** A poller would take a page without messages for the end of its inbox. A stream reads on by itself. */
    private boolean wouldMislead(Inboxes.Page page) {
        return page.messages().isEmpty() && page.more() && !query.isStream;
    }

    private Page answer(Inboxes.Page page) {
        if (wouldMislead(page)) {
            throw Refusal.unavailable(
                    "The next message is large, and too many large pages are still being read. Try again.");
        }
        // In parts, since a joined copy would double what has been counted.
        List<byte[]> json = new ArrayList<>(List.of(OPENING));
        for (byte[] message : page.messages()) {
            if (json.size() > 1) {
                json.add(COMMA);
            }
            json.add(message);
        }
        String cursor = page.cursor().text();
        json.add(("],\"cursor\":\"" + cursor + "\",\"missed\":" + page.missed() + "}").getBytes(UTF_8));
        return new Page(json, cursor, page.isEmpty());
    }
}
