package dev.shardwire.bus.redis;

import dev.shardwire.bus.topology.NewRoot;
import dev.shardwire.bus.topology.Unclaimed;
import dev.shardwire.server.redis.Batcher;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * One partition's claims on new roots. A claim is stored beside the log, so that the commit can check in the same step
 * that it still stands. Use it on the state loop.
 */
public final class RootClaims {
    private static final Script TAKE = Script.writing("bus/redis/claim-root.lua");
    private static final Script RELEASE = Script.freeing("bus/redis/release-root.lua");
    private static final Script STANDING = Script.reading("bus/redis/root-claims.lua");

    /** The names in the claims of all routers. */
    public record Standing(Set<String> roots, Set<String> worlds) {
        public boolean contests(NewRoot root) {
            return roots.contains(root.name()) || worlds.contains(root.world());
        }
    }

    private final Partition partition;
    private final Batcher<CompletableFuture<Standing>> reads;

    /** This replica's claims that no other partition contests. */
    private final Map<NewRoot, String> confirmed = new HashMap<>();

    RootClaims(Partition partition, StateLoop loop) {
        this.partition = partition;
        // A read already under way may predate the caller's own claim, so callers share the next one.
        reads = new Batcher<>(loop, Integer.MAX_VALUE, Integer.MAX_VALUE, caller -> 0, this::readForAll);
    }

    /** Completes with the claim, which is to be {@linkplain #release released}, once the state is as new as it. */
    public CompletableFuture<String> take(NewRoot root) {
        String claim = root.name() + '/' + root.world() + '/' + UUID.randomUUID();
        return partition.log().write(TAKE, List.of(claim)).thenApply(result -> {
            if (result.reply().number() == 0) {
                throw Refusal.unavailable("Too many roots are being created at once. Try again shortly.");
            }
            return claim;
        });
    }

    /** Lets edits make the root. */
    public void confirm(NewRoot root, String claim) {
        confirmed.put(root, claim);
    }

    /** If this fails, the claim runs out. */
    public void release(NewRoot root, String claim) {
        confirmed.remove(root, claim);
        partition.store().run(RELEASE, List.of(claim));
    }

    /** When this completes, the partition's state is as new as the claims, so a root is in one or the other. */
    public CompletableFuture<Standing> read() {
        var caller = new CompletableFuture<Standing>();
        reads.add(caller);
        return caller;
    }

    String confirmedOn(NewRoot root) {
        String claim = confirmed.get(root);
        if (claim == null) {
            throw new Unclaimed(root);
        }
        return claim;
    }

    void lost(String claim) {
        confirmed.values().remove(claim);
    }

    private CompletableFuture<?> readForAll(List<CompletableFuture<Standing>> callers) {
        CompletableFuture<Standing> read =
                partition.log().write(STANDING, List.of()).thenApply(RootClaims::standing);
        callers.forEach(caller -> Futures.relay(read, caller));
        return read;
    }

    private static Standing standing(Result result) {
        var standing = new Standing(new HashSet<>(), new HashSet<>());
        for (Reply claim : result.reply().list()) {
            String[] parts = claim.text().split("/", -1);
            standing.roots.add(parts[0]);
            standing.worlds.add(parts[1]);
        }
        return standing;
    }
}
