package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** Lists the hosted peers of all partitions by id, reading little more than it returns. Use it on the state loop. */
@Component
public final class HostedList {
    /** By code points, as Redis sorts UTF-8. {@link String#compareTo} differs for characters such as emoji. */
    public static final Comparator<String> ID_ORDER = (first, second) -> {
        for (int i = 0; i < first.length() && i < second.length(); i++) {
            if (first.charAt(i) != second.charAt(i)) {
                return first.codePointAt(i) - second.codePointAt(i);
            }
        }
        return first.length() - second.length();
    };

    private static final Script LIST = Script.reading("gateway/redis/peers.lua", "gateway/redis/list.lua");

    /** Keeps one script to a millisecond or two. */
    private static final int MAX_READ = 1_000;

    /** Added to a partition's even share of a page, so that one round of reads is usually enough. */
    private static final int SPARE = 50;

    private final Partitions partitions;

    HostedList(Partitions partitions) {
        this.partitions = partitions;
    }

    /** The first hosted peers after this id, with their throttles: at least so many, unless there are no more. */
    public CompletableFuture<NavigableMap<String, ThrottleMode>> after(String id, int count) {
        return readOn(id, count, new TreeMap<>(ID_ORDER));
    }

    private CompletableFuture<NavigableMap<String, ThrottleMode>> readOn(
            String after, int count, NavigableMap<String, ThrottleMode> peers) {
        int each = Math.min(MAX_READ, count / partitions.count() + SPARE);
        List<CompletableFuture<Result>> reads = partitions.all().stream()
                .map(partition -> partition.store().run(LIST, List.of(after, each)))
                .toList();
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenCompose(done -> {
                    List<Reply> pages =
                            reads.stream().map(read -> read.join().reply()).toList();
                    pages.forEach(page ->
                            page.forEachField((id, throttle) -> peers.put(id, ThrottleMode.parse(throttle.text()))));
                    // Beyond the end of a full page, that partition may have peers that were not read.
                    Optional<String> completeUpTo = pages.stream()
                            .filter(page -> page.size() == 2 * each)
                            .map(page -> page.get(page.size() - 2).text())
                            .min(ID_ORDER);
                    completeUpTo.ifPresent(last -> peers.tailMap(last, false).clear());
                    return completeUpTo.isEmpty() || peers.size() >= count
                            ? CompletableFuture.completedFuture(peers)
                            : readOn(completeUpTo.get(), count, peers);
                });
    }
}
