package dev.shardwire.gateway.routing;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.link.LinkFrames;
import dev.shardwire.gateway.link.LinkedSocket;
import dev.shardwire.gateway.link.Links;
import dev.shardwire.gateway.link.PeerSocket;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reaches connected peers, hosted or not, for all that is not a stored message. Use it on the state loop. */
@Component
public final class PeerSockets {
    private static final long REFRESH_PATIENCE_MILLIS = 1_000;

    private final Map<String, PeerSocket> here = new HashMap<>();

    /** What waits for the registry's word on a peer. Later requests join the line, and so keep their order. */
    private final Map<String, List<CompletableFuture<PeerSocket>>> waiting = new HashMap<>();

    private final NamingClient naming;
    private final NamingEntries entries;
    private final Links links;
    private final StampClock clock;
    private final Pool routing;

    PeerSockets(NamingClient naming, NamingEntries entries, Links links, StampClock clock, Pools pools) {
        this.naming = naming;
        this.entries = entries;
        this.links = links;
        this.clock = clock;
        routing = pools.routing();
    }

    public void add(String peer, PeerSocket socket) {
        here.put(peer, socket);
    }

    public void remove(String peer) {
        here.remove(peer);
    }

    /** For a request that came over a link, which is never passed on. */
    public PeerSocket here(String peer) {
        return Optional.ofNullable(here.get(peer)).orElseThrow(PeerSocket::notHere);
    }

    /**
     * Makes a request once, in its order. It fails as {@code peer-offline} if the peer is not where it was last heard of.
     *
     * @param owner whose share of memory the request's {@code bytes} take while the peer is looked for
     */
    public <T> CompletableFuture<T> tell(
            String peer, String owner, int bytes, Function<PeerSocket, CompletableFuture<T>> request) {
        Optional<PeerSocket> known = waiting.containsKey(peer)
                ? Optional.empty()
                : socketIn(peer, naming.view().find(Services.P2P_PEER, peer));
        return orOffline(
                peer,
                known.isPresent()
                        ? completedFuture(known.get()).thenCompose(request)
                        : afterLookUp(peer, owner, bytes, request));
    }

    /** As {@link #tell}, but it follows a peer that has just moved, and so may be overtaken. */
    public <T> CompletableFuture<T> ask(
            String peer, String owner, int bytes, Function<PeerSocket, CompletableFuture<T>> request) {
        Optional<PeerSocket> known = socketIn(peer, naming.view().find(Services.P2P_PEER, peer));
        CompletableFuture<T> first = known.isPresent()
                ? completedFuture(known.get()).thenCompose(request)
                : failedFuture(PeerSocket.notHere());
        return orOffline(
                peer,
                first.exceptionallyCompose(failure -> Futures.hasCode(failure, LinkFrames.NOT_HERE)
                        ? afterLookUp(peer, owner, bytes, request)
                        : first));
    }

    /**
     * Waits until a change of the peer's standing holds for its socket. It completes with false if that is not known
     * after a short wait, and never fails, since the log brings a stored change there too.
     */
    public CompletableFuture<Boolean> refresh(String peer, @Nullable String leftBusId) {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        Future<?> patience = naming.loop().schedule(() -> over.complete(false), REFRESH_PATIENCE_MILLIS, MILLISECONDS);
        ask(peer, peer, 0, socket -> socket.refresh(leftBusId).thenRun(() -> {}))
                .whenComplete((done, failure) -> {
                    patience.cancel(false);
                    over.complete(failure == null || Futures.hasCode(failure, Outcome.PEER_OFFLINE));
                });
        return over;
    }

    private <T> CompletableFuture<T> afterLookUp(
            String peer, String owner, int bytes, Function<PeerSocket, CompletableFuture<T>> request) {
        Lease lease = routing.tryLease(owner, bytes + PeerMessage.OVERHEAD_BYTES);
        if (lease == null) {
            return failedFuture(Outcome.queueFull("Too much of this sender's waits until its targets are found.")
                    .refusal());
        }
        CompletableFuture<PeerSocket> found = new CompletableFuture<>();
        CompletableFuture<T> outcome =
                found.whenComplete((socket, failure) -> lease.release()).thenCompose(request);
        List<CompletableFuture<PeerSocket>> line = waiting.computeIfAbsent(peer, first -> new ArrayList<>());
        line.add(found);
        if (line.size() == 1) {
            CompletableFuture<PeerSocket> socket = naming.lookup(Services.P2P_PEER, peer)
                    .thenApply(entry -> socketIn(peer, entry).orElseThrow(PeerSocket::notHere));
            socket.whenComplete((result, failure) -> {
                waiting.remove(peer);
                line.forEach(next -> Futures.relay(socket, next));
            });
        }
        return outcome;
    }

    private Optional<PeerSocket> socketIn(String peer, Optional<Entry> entry) {
        return Optional.ofNullable(here.get(peer))
                .or(() -> entry.flatMap(entries::elsewhere).map(url -> new LinkedSocket(links.to(url), peer, clock)));
    }

    private static <T> CompletableFuture<T> orOffline(String peer, CompletableFuture<T> outcome) {
        return outcome.exceptionallyCompose(failure ->
                Futures.hasCode(failure, LinkFrames.NOT_HERE) ? failedFuture(Outcome.notConnected(peer)) : outcome);
    }
}
