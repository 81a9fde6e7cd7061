package dev.shardwire.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.redis.InboxReader;
import dev.shardwire.gateway.redis.Inboxes;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.feed.Feed;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The feed of one request. Its page is under a lease until the next read, or the end. */
final class InboxFeed implements Feed {

    private static final byte[] OPENING = "{\"messages\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    record Query(String peer, @Nullable String prefix, int limit, boolean isStream) {}

    private record Attempt(InboxCursor after, Inboxes.Page page) {}

    private final StateLoop loop;
    private final Inboxes inboxes;
    private final InboxReader reader;
    private final Query query;

    InboxFeed(StateLoop loop, Inboxes inboxes, Pool pool, Query query) {
        this.loop = loop;
        this.inboxes = inboxes;
        reader = new InboxReader(inboxes, pool, loop, query.peer);
        this.query = query;
    }

    /** The first page that has something, or the last empty one. */
    @Override
    public Mono<Page> read(@Nullable String cursor, Duration wait) {
        long deadline = System.nanoTime() + wait.toNanos();
        return attempt(InboxCursor.forReading(cursor, query.peer, query.prefix), deadline)
                .expand(read -> waitsOn(read.page) && deadline - System.nanoTime() > 0
                        // The page's own cursor would lose the news of what was missed.
                        ? attempt(read.page.missed() ? read.after : read.page.cursor(), deadline)
                        : Mono.empty())
                .last()
                .map(read -> answer(read.page));
    }

    /** Call when the response has ended. */
    void close() {
        loop.execute(reader::close);
    }

    /** Reads once, and holds an empty page back until another read may find more. */
    private Mono<Attempt> attempt(InboxCursor after, long deadline) {
        return Mono.using(
                        () -> inboxes.nextChange(query.peer),
                        change -> loop.call(() -> reader.read(after, query.limit, () -> change.complete(true)))
                                .delayUntil(page -> waitsOn(page) ? pause(change, deadline) : Mono.empty()),
                        change -> loop.execute(() -> change.complete(false)))
                .map(page -> new Attempt(after, page))
                .subscribeOn(loop.scheduler());
    }

    private static Mono<Boolean> pause(CompletableFuture<Boolean> change, long deadline) {
        long nanos = deadline - System.nanoTime();
        return nanos > 0 ? Mono.fromFuture(change, true).take(Duration.ofNanos(nanos)) : Mono.empty();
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
