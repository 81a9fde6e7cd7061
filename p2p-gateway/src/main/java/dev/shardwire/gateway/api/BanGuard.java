package dev.shardwire.gateway.api;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.redis.Ban;
import dev.shardwire.gateway.redis.Standing;
import dev.shardwire.gateway.redis.Standings;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/**
 * Keeps banned peers from the REST calls. {@code peer:admin} may still act on one, unless the token is that peer's own. Local
 * mode cannot tell a server from a player, so there a banned peer can be managed, but cannot send or read.
 */
@Component
record BanGuard(StateLoop loop, Standings standings, PeerAccess access) {
    /** For a call that sends as the peer, and so needs its roles too. */
    <T> Mono<T> sending(Caller caller, String peer, Function<Standing, CompletableFuture<T>> work) {
        return loop.call(() -> standings.read(peer).thenCompose(standing -> {
            if (standing.ban() != null && !isSpared(caller, peer)) {
                throw standing.ban().refusal();
            }
            return work.apply(standing);
        }));
    }

    /** For a call that changes the peer's settings or its inbox. */
    <T> Mono<T> managing(Caller caller, String peer, Supplier<CompletableFuture<T>> work) {
        return caller.isLocal() || isSpared(caller, peer)
                ? loop.call(work)
                : sending(caller, peer, standing -> work.get());
    }

    /**
     * For a call that changes nothing, and may last. A ban ends it. While the ban cannot be read the call goes ahead, since it
     * has its own answer to an outage.
     */
    <T> Mono<T> reading(Caller caller, @Nullable String peer, Supplier<Mono<T>> work) {
        if (peer == null || isSpared(caller, peer)) {
            return Mono.defer(work);
        }
        return Mono.defer(() -> {
            CompletableFuture<Ban> banned = new CompletableFuture<>();
            CompletableFuture<Standings.Following> following = CompletableFuture.supplyAsync(
                    () -> standings.follow(
                            peer,
                            standing -> Optional.ofNullable(standing.ban()).ifPresent(banned::complete)),
                    loop);
            Mono<T> refusal = Mono.fromFuture(banned, true).flatMap(ban -> Mono.error(ban.refusal()));
            Mono<T> done = loop.call(() -> following.thenCompose(Standings.Following::refresh))
                    .onErrorComplete()
                    .then(Mono.defer(work));
            return Mono.firstWithSignal(refusal, done)
                    .doFinally(signal -> following.thenAcceptAsync(Standings.Following::stop, loop));
        });
    }

    private boolean isSpared(Caller caller, String peer) {
        return access.isAdmin(caller) && !peer.equals(caller.subject());
    }
}
