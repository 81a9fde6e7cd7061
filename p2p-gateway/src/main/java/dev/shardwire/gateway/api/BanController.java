package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.redis.Ban;
import dev.shardwire.gateway.redis.Bans;
import dev.shardwire.gateway.redis.Standings;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Removing players. */
@RestController
record BanController(StateLoop loop, PeerAccess access, PeerSockets sockets, Bans bans, Standings standings) {
    private static final int MAX_REASON_BYTES = 1_024;
    private static final long MAX_SECONDS = 3_000_000_000L;
    private static final int MAX_PAGE = 1_000;

    @Schema(example = Examples.KICK)
    record Kick(
            @Schema(description = "Text for the player, of up to 1,024 bytes") @Nullable
            String reason) {}

    @Schema(example = Examples.BAN)
    record NewBan(
            @Schema(description = "Text for the player, of up to 1,024 bytes") @Nullable
            String reason,

            @Schema(description = "How long it lasts; for good if left out") @Nullable
            Long seconds) {}

    record BanList(
            List<Ban> bans,

            @Schema(description = "Pass it as `after` for more; absent at the end") @Nullable
            String next) {}

    @Operation(tags = "Bans", summary = "Close a peer's socket, with 4007", description = "The peer may connect again.")
    @ApiResponse(responseCode = "204", description = "Its socket is closed")
    @ApiResponse(responseCode = "404", description = "`peer-offline`")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @PostMapping("/v1/peers/{id}/kick")
    Mono<Void> kickPeer(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(example = Examples.CONNECTED) @PathVariable String id,
            @RequestBody(required = false) @Nullable Kick kick) {
        String peer = access.peer("id", id);
        String reason = reasonOf(kick == null ? null : kick.reason);
        return loop.call(() -> sockets.ask(
                        peer,
                        peer,
                        reason.length(),
                        socket -> socket.kick(reason).thenRun(() -> {}))
                .thenCompose(closed -> bans.announceKick(peer)));
    }

    @Operation(
            tags = "Bans",
            summary = "Ban a peer, or replace its ban",
            description = "Its sockets are closed with 4008, and its calls get 403 `banned`.")
    @ApiResponse(responseCode = "200", description = "The ban")
    @PutMapping("/v1/bans/{id}")
    Mono<Ban> banPeer(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(example = Examples.CHEATER) @PathVariable String id,
            @RequestBody(required = false) @Nullable NewBan given) {
        String peer = access.peer("id", id);
        NewBan ban = requireNonNullElse(given, new NewBan(null, null));
        String reason = reasonOf(ban.reason);
        if (ban.seconds != null && (ban.seconds < 1 || ban.seconds > MAX_SECONDS)) {
            throw Refusal.badRequest(
                    "'seconds' must be from 1 to " + MAX_SECONDS + ". Leave it out for a ban that never ends.");
        }
        long millis = ban.seconds == null ? 0 : SECONDS.toMillis(ban.seconds);
        return loop.call(() -> bans.ban(peer, reason, millis)
                .thenCompose(stored -> sockets.refresh(peer, null).thenApply(closed -> stored)));
    }

    @Operation(tags = "Inspection", summary = "Show a peer's ban")
    @ApiResponse(responseCode = "200", description = "The ban")
    @ApiResponse(responseCode = "404", description = "`not-banned`")
    @GetMapping("/v1/bans/{id}")
    Mono<Ban> readBan(
            @Needs(PEER_ADMIN) Caller caller, @Parameter(example = Examples.CHEATER) @PathVariable String id) {
        String peer = access.peer("id", id);
        return loop.call(() -> standings
                .read(peer)
                .thenApply(standing -> Optional.ofNullable(standing.ban()).orElseThrow(() -> notBanned(peer))));
    }

    @Operation(tags = "Inspection", summary = "List the bans, by id")
    @ApiResponse(responseCode = "200", description = "One page")
    @GetMapping("/v1/bans")
    Mono<BanList> listBans(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = "The `next` of the page before") @RequestParam(defaultValue = "") String after,
            @Parameter(description = "A page holds up to 1,000") @RequestParam(defaultValue = "100") int limit) {
        int size = Math.min(MAX_PAGE, Paging.limit(limit));
        return loop.call(() -> bans.after(after, size + 1))
                .map(page -> page.size() > size
                        ? new BanList(page.subList(0, size), page.get(size - 1).id())
                        : new BanList(page, null));
    }

    @Operation(tags = "Removal", summary = "Lift a ban")
    @ApiResponse(responseCode = "204", description = "The peer may connect again")
    @ApiResponse(responseCode = "404", description = "`not-banned`")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/bans/{id}")
    Mono<Void> liftBan(
            @Needs(PEER_ADMIN) Caller caller, @Parameter(example = Examples.CHEATER) @PathVariable String id) {
        String peer = access.peer("id", id);
        return loop.call(() -> bans.lift(peer).thenAccept(wasBanned -> {
            if (!wasBanned) {
                throw notBanned(peer);
            }
        }));
    }

    private static Refusal notBanned(String peer) {
        return new Refusal(404, "not-banned", "The peer " + Refusal.quote(peer) + " is not banned.");
    }

    private static String reasonOf(@Nullable String text) {
        String reason = requireNonNullElse(text, "");
        if (reason.getBytes(UTF_8).length > MAX_REASON_BYTES) {
            throw Refusal.tooLarge("'reason' may have " + MAX_REASON_BYTES + " bytes. Shorten it.");
        }
        return reason;
    }
}
