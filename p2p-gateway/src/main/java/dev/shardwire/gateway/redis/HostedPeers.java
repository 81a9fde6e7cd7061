package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Hosts, changes, describes and removes peers in Redis. Use it on the state loop. */
@Component
public final class HostedPeers {
    private static final Script HOST = Script.writing(
            "gateway/redis/position.lua",
            "gateway/redis/room.lua",
            "gateway/redis/peers.lua",
            "gateway/redis/host.lua");
    private static final Script REMOVE = Script.freeing(
            Script.QUOTA, "gateway/redis/tally.lua", "gateway/redis/peers.lua", "gateway/redis/remove.lua");
    private static final Script DESCRIBE = Script.reading("gateway/redis/describe.lua");
    private static final String INBOX_REMOVED = "inbox-removed";
    private static final String KEEP_THROTTLE = "";

    public record Details(ThrottleMode throttle, long inboxMessages, long inboxBytes, List<String> ignore) {}

    private record Settings(String peer, String throttle, List<String> ignore) {}

    private final HostingView view;
    private final Usage usage;
    private final Drops drops;
    private final @Nullable Integer maxPeers;

    HostedPeers(HostingView view, Usage usage, Drops drops, GatewaySettings settings) {
        this.view = view;
        this.usage = usage;
        this.drops = drops;
        maxPeers = settings.maxHostedPeers();
        drops.expect(INBOX_REMOVED);
    }

    public static Refusal notHosted(String peer) {
        return new Refusal(
                404,
                "not-hosted",
                "The peer " + Refusal.quote(peer) + " is not hosted. Host it with PUT /v1/peers/{id}.");
    }

    /** Completes with true if the peer is new. */
    public CompletableFuture<Boolean> host(String peer, ThrottleMode throttle, List<String> ignore) {
        Settings settings = new Settings(peer, throttle.text(), ignore);
        List<Partition> candidates = view.candidates(peer);
        // No gateway makes peers in the other candidates any more, so one that is missing there stays missing.
        CompletableFuture<Optional<String>> updated =
                candidates.size() == 1 ? CompletableFuture.completedFuture(Optional.empty()) : update(settings);
        return updated.thenCompose(result ->
                        result.isPresent() ? updated : write(candidates.get(0), settings, /* mayBeNew= */ true))
                .thenApply(result -> requireRoom(result.orElseThrow()).equals("created"));
    }

    public CompletableFuture<Void> setIgnored(String peer, List<String> ignore) {
        return update(new Settings(peer, KEEP_THROTTLE, ignore))
                .thenAccept(result -> requireRoom(result.orElseThrow(() -> notHosted(peer))));
    }

    public CompletableFuture<Void> remove(String peer) {
        return removeOneCopy(peer).thenCompose(removed -> {
            if (!removed) {
                throw notHosted(peer);
            }
            // A partition that lost an earlier removal has the peer too, and would bring it back.
            return view.candidates(peer).size() == 1
                    ? CompletableFuture.<Void>completedFuture(null)
                    : removeOneCopy(peer).<Void>handle((again, failure) -> null);
        });
    }

    public CompletableFuture<Optional<Details>> describe(String peer) {
        return view.whereHosted(
                        peer,
                        partition ->
                                partition.store().run(DESCRIBE, List.of(peer)).thenApply(HostedPeers::replyOf))
                .thenApply(found -> found.map(reply -> new Details(
                        ThrottleMode.parse(reply.get(0).text()),
                        reply.get(1).number(),
                        reply.get(2).number(),
                        reply.get(3).list().stream().map(Reply::text).sorted().toList())));
    }

    /** A script replies nil where the peer is not hosted. */
    static Optional<Reply> replyOf(Result result) {
        return Optional.of(result.reply()).filter(reply -> !reply.isNil());
    }

    private CompletableFuture<Boolean> removeOneCopy(String peer) {
        List<Object> arguments = List.of(peer, Json.bytes(Notice.ofRemoval(peer)));
        return view.whereHosted(
                        peer,
                        partition -> partition.log().write(REMOVE, arguments).thenApply(HostedPeers::replyOf))
                .thenApply(messages -> {
                    if (messages.isPresent() && messages.get().number() > 0) {
                        drops.record(INBOX_REMOVED, peer);
                    }
                    return messages.isPresent();
                });
    }

    private CompletableFuture<Optional<String>> update(Settings settings) {
        return view.whereHosted(settings.peer, partition -> write(partition, settings, /* mayBeNew= */ false));
    }

    private CompletableFuture<Optional<String>> write(Partition partition, Settings settings, boolean mayBeNew) {
        CompletableFuture<Long> usedElsewhere = maxPeers != null && mayBeNew
                ? usage.peersElsewhere(partition, maxPeers)
                : CompletableFuture.completedFuture(usage.peerMemoryBeside(partition));
        return usedElsewhere
                .thenCompose(used -> {
                    List<Object> arguments = new ArrayList<>(
                            List.of(settings.peer, settings.throttle, mayBeNew, maxPeers == null ? 0 : maxPeers, used));
                    arguments.addAll(settings.ignore);
                    return partition.log().write(HOST, arguments);
                })
                .thenApply(result -> replyOf(result).map(Reply::text));
    }

    private String requireRoom(String result) {
        if (result.equals("full")) {
            throw Refusal.tooMany(
                    maxPeers != null
                            ? maxPeers
                                    + " peers are hosted, the cap of shardwire.gateway.max-hosted-peers. Remove some."
                            : "The hosted peers and their ignore lists fill their part of Redis. Remove some, raise its"
                                    + " maxmemory, or set shardwire.gateway.max-hosted-peers.");
        }
        return result;
    }
}
