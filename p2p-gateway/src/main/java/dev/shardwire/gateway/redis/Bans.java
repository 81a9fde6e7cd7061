package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Stores bans, each in the partition where its peer would be hosted. Use it on the state loop. */
@Component
public record Bans(HostingView view, Partitions partitions, GatewaySettings settings) {
    private static final String SHARED = "gateway/redis/bans.lua";

    /** Whoever has filled Redis must not be safe from a ban for that reason. */
    private static final Script BAN = Script.freeing(SHARED, "gateway/redis/ban.lua");

    private static final Script ANNOUNCE = Script.freeing("gateway/redis/announce.lua");
    private static final Script LIFT = Script.freeing(SHARED, "gateway/redis/lift-ban.lua");
    private static final Script LIST = Script.freeing(SHARED, "gateway/redis/list-bans.lua");

    /** @param millis 0 for good */
    public CompletableFuture<Ban> ban(String peer, String reason, long millis) {
        List<Partition> candidates = view.candidates(peer);
        Partition home = candidates.get(0);
        long room = settings.maxBans() - home.usedElsewhere(Usage.BANS);
        return home.log()
                .write(BAN, List.of(peer, reason, millis, room, Notice.of(new Ruling(peer, Ruling.Kind.BANNED, null))))
                .thenCompose(stored -> {
                    if (stored.reply().isNil()) {
                        throw Refusal.tooMany(settings.maxBans()
                                + " peers are banned, the cap of shardwire.gateway.max-bans. Lift some bans.");
                    }
                    return lift(peer, candidates.stream().skip(1)).thenApply(earlier -> Ban.read(peer, stored.reply()));
                });
    }

    /** Tells every gateway, since any may have messages of the peer queued. A kick holds without that, so it never fails. */
    public CompletableFuture<Void> announceKick(String peer) {
        return view.candidates(peer)
                .get(0)
                .log()
                .write(ANNOUNCE, List.of(Notice.of(new Ruling(peer, Ruling.Kind.KICKED, null))))
                .<Void>handle((logged, failure) -> null);
    }

    /** Completes with false if there was none. */
    public CompletableFuture<Boolean> lift(String peer) {
        return lift(peer, view.candidates(peer).stream());
    }

    /** The first bans after this id, by id. */
    public CompletableFuture<List<Ban>> after(String id, int count) {
        return Futures.<Result>all(partitions.all().stream()
                        .map(partition -> partition.store().run(LIST, List.of(id, count))))
                .thenApply(pages -> {
                    Map<String, Ban> bans = new TreeMap<>(HostedList.ID_ORDER);
                    pages.forEach(page ->
                            page.reply().forEachField((peer, stored) -> bans.put(peer, Ban.read(peer, stored))));
                    return bans.values().stream().limit(count).toList();
                });
    }

    private static CompletableFuture<Boolean> lift(String peer, Stream<Partition> from) {
        return Futures.<Result>all(from.map(partition -> partition.store().run(LIFT, List.of(peer))))
                .thenApply(results ->
                        results.stream().anyMatch(result -> result.reply().number() > 0));
    }
}
