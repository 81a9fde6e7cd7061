package dev.shardwire.gateway.redis;

import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.springframework.stereotype.Component;

/** Reading and acknowledging inboxes. Use it on the state loop. */
@Component
public final class Inboxes {
    private static final Script READ =
            Script.reading(Script.QUOTA, "gateway/redis/tally.lua", "gateway/redis/read.lua");
    private static final Script ACKNOWLEDGE =
            Script.freeing(Script.QUOTA, "gateway/redis/tally.lua", "gateway/redis/acknowledge.lua");
    static final int PAGE_BYTES = 256 * 1024;
    /** A crowd that returns at once must not fill the heap with pages before any of them is counted. */
    private static final int CONCURRENT_READS = 8;

    /** Each partition has its own, so that a slow one holds up no other's readers. */
    private static final int MIN_READS_OF_PARTITION = 4;

    private record Read(InboxCursor after, int limit, IntSupplier roomBytes, CompletableFuture<Optional<Page>> page) {}

    /**
     * @param messages each a JSON object with its own cursor
     * @param from just before the first of them, for a reader that has been told of what it missed
     * @param missed whether messages may have gone since the reader last read, with Redis or with a removed inbox
     * @param more whether a message follows that did not fit
     */
    public record Page(List<byte[]> messages, InboxCursor from, InboxCursor cursor, boolean missed, boolean more) {
        public boolean isEmpty() {
            return messages.isEmpty() && !missed;
        }

        public int bytes() {
            return messages.stream().mapToInt(message -> message.length).sum();
        }
    }

    private final HostingView view;
    private final List<Batcher<Read>> reads;

    Inboxes(Partitions partitions, StateLoop loop, HostingView view) {
        this.view = view;
        int concurrent = Math.max(MIN_READS_OF_PARTITION, CONCURRENT_READS / partitions.count());
        reads = partitions.all().stream()
                .map(partition -> new Batcher<Read>(
                        loop, concurrent, Integer.MAX_VALUE, read -> 0, batch -> readAll(partition.store(), batch)))
                .toList();
    }

    /**
     * Completes with true when the inbox may have changed. Ask before reading, so that nothing falls between the two,
     * and complete it with false on losing interest.
     */
    public CompletableFuture<Boolean> nextChange(String peer) {
        return view.inboxChanges().next(peer);
    }

    /** Ties a fresh cursor to the present epoch and inbox, so that its reader will be told if either is replaced. */
    public CompletableFuture<InboxCursor> anchor(InboxCursor fresh) {
        return read(fresh, 0, () -> 0).thenApply(Page::from);
    }

    /** @param roomBytes asked when the read's turn comes; even a single message waits if it is larger */
    public CompletableFuture<Page> read(InboxCursor after, int limit, IntSupplier roomBytes) {
        return view.<Page>whereHosted(after.peer(), partition -> {
                    Read read = new Read(after.in(partition.number()), limit, roomBytes, new CompletableFuture<>());
                    reads.get(partition.number()).add(read);
                    return read.page;
                })
                .thenApply(page -> page.orElseThrow(() -> HostedPeers.notHosted(after.peer())));
    }

    public CompletableFuture<Void> acknowledge(InboxCursor upTo) {
        return view.whereHosted(
                        upTo.peer(),
                        partition -> partition
                                .store()
                                .run(
                                        ACKNOWLEDGE,
                                        List.of(
                                                upTo.peer(),
                                                upTo.in(partition.number()).position(),
                                                upTo.prefix()))
                                .thenApply(HostedPeers::replyOf))
                .thenAccept(removed -> {
                    if (removed.isEmpty()) {
                        throw HostedPeers.notHosted(upTo.peer());
                    }
                });
    }

    private CompletableFuture<?> readAll(Store store, List<Read> batch) {
        return CompletableFuture.allOf(
                batch.stream().map(read -> readNow(store, read)).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<?> readNow(Store store, Read read) {
        InboxCursor after = read.after;
        int room = read.roomBytes.getAsInt();
        CompletableFuture<Optional<Page>> page = store.run(
                        READ,
                        List.of(
                                after.peer(),
                                after.position(),
                                after.prefix(),
                                read.limit,
                                Math.min(room, PAGE_BYTES),
                                room))
                .thenApply(result -> HostedPeers.replyOf(result).map(hosted -> pageOf(after, result)));
        return Futures.relay(page, read.page);
    }

    private static Page pageOf(InboxCursor after, Result result) {
        Reply reply = result.reply();
        String epoch = result.position().epoch().text();
        Reply found = reply.get(1);
        List<byte[]> messages = new ArrayList<>(found.size() / 2);
        found.forEachField((position, body) -> {
            String cursor = after.at(epoch, position).text();
            messages.add(Json.merge(body.bytes(), Json.bytes(Map.of("cursor", cursor))));
        });
        InboxCursor made = after.at(epoch, reply.get(2).text());
        InboxCursor from = after.isBefore(made) ? made : after.at(epoch, after.position());
        boolean newEpoch = !after.isFresh() && !after.epoch().equals(epoch);
        boolean newInbox = after.isBefore(made) && !after.position().equals(InboxCursor.START);
        InboxCursor reached = after.at(epoch, reply.get(0).text());
        return new Page(
                messages,
                from,
                reached.isBefore(from) ? from : reached,
                newEpoch || newInbox,
                reply.get(3).number() == 1);
    }
}
