package dev.shardwire.gateway.api;

import static dev.shardwire.gateway.redis.HostedList.ID_ORDER;
import static dev.shardwire.server.web.access.Scopes.PEER;
import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.HostedList;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.request.Search;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@RestController
record PeerController(
        StateLoop loop, PeerAccess access, BanGuard bans, HostedPeers hosted, HostedList list, NamingClient naming) {
    /** No index finds a part of an id, so one call goes through no more than the largest page. */
    private static final int MAX_SEARCHED = 10_000;

    @Schema(example = Examples.SETTINGS)
    record PeerSettings(
            @Schema(
                    description = "`wow` is 800 bytes a second",
                    allowableValues = {"default", "wow"})
            @Nullable
            String throttle,

            @Schema(description = "Senders whose messages are discarded") @Nullable
            List<String> ignore) {}

    record PeerList(
            List<PeerView> peers,

            @Schema(description = "Pass it as `after` for more; absent at the end") @Nullable
            String next) {}

    @Operation(tags = "Hosting", summary = "Host a peer, or replace its settings")
    @ApiResponse(responseCode = "201", description = "The peer is new, and has an empty inbox")
    @ApiResponse(responseCode = "200", description = "It was hosted already, and keeps its inbox")
    @PutMapping("/v1/peers/{id}")
    Mono<ResponseEntity<PeerView>> hostPeer(
            @Needs({PEER, PEER_ADMIN}) Caller caller,
            @Parameter(example = Examples.PEER) @PathVariable String id,
            @RequestBody(required = false) @Nullable PeerSettings settings) {
        String peer = access.self(caller, "id", id);
        PeerSettings given = requireNonNullElse(settings, new PeerSettings(null, null));
        ThrottleMode throttle = given.throttle == null ? ThrottleMode.DEFAULT : ThrottleMode.parse(given.throttle);
        List<String> ignore = access.ignoreList("ignore", requireNonNullElse(given.ignore, List.of()));
        return bans.managing(
                caller,
                peer,
                () -> hosted.host(peer, throttle, ignore)
                        .thenCompose(created -> describe(peer, CompletableFuture.completedFuture(known(peer)))
                                .thenApply(view -> ResponseEntity.status(created ? 201 : 200)
                                        .body(view))));
    }

    @Operation(tags = "Inspection", summary = "Show a hosted or connected peer")
    @ApiResponse(responseCode = "200", description = "The peer")
    @ApiResponse(responseCode = "404", description = "It is neither hosted nor connected")
    @GetMapping("/v1/peers/{id}")
    Mono<PeerView> readPeer(
            @Needs({PEER, PEER_ADMIN}) Caller caller, @Parameter(example = Examples.PEER) @PathVariable String id) {
        String peer = access.self(caller, "id", id);
        return bans.managing(
                caller,
                peer,
                () -> describe(peer, naming.lookup(Services.P2P_PEER, peer).exceptionally(down -> known(peer))));
    }

    @Operation(tags = "Inspection", summary = "List the hosted and connected peers of all gateways, by id")
    @ApiResponse(responseCode = "200", description = "One page")
    @GetMapping("/v1/peers")
    Mono<PeerList> listPeers(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = "The `next` of the page before") @RequestParam(defaultValue = "") String after,
            @Parameter(description = "Only ids with this in them, in any case. A page with a `next` may then be empty")
                    @RequestParam(defaultValue = "")
                    String find,
            @RequestParam(defaultValue = "1000") int limit) {
        int size = Paging.limit(limit);
        Search search = Search.of(find);
        int read = search.isEmpty() ? size : MAX_SEARCHED;
        return loop.call(() -> list.after(after, read + 1))
                // Going through all connected peers must not hold up deliveries.
                .publishOn(Schedulers.parallel())
                .map(throttles -> found(page(throttles, after, read), search, size));
    }

    @Operation(tags = "Removal", summary = "Remove a hosted peer with its inbox")
    @ApiResponse(responseCode = "204", description = "It is gone")
    @ApiResponse(responseCode = "404", description = "It is not hosted")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/peers/{id}")
    Mono<Void> removePeer(
            @Needs({PEER, PEER_ADMIN}) Caller caller, @Parameter(example = Examples.PEER) @PathVariable String id) {
        String peer = access.self(caller, "id", id);
        return bans.managing(caller, peer, () -> hosted.remove(peer));
    }

    private CompletableFuture<PeerView> describe(String peer, CompletableFuture<Optional<Entry>> connection) {
        return hosted.describe(peer).thenCombine(connection, (details, entry) -> {
            if (details.isEmpty() && entry.isEmpty()) {
                throw Refusal.notFound("The peer " + Refusal.quote(peer) + " is neither hosted nor connected.");
            }
            PeerView view = PeerView.of(peer, null, entry);
            return details.map(view::with).orElse(view);
        });
    }

    private PeerList page(Map<String, ThrottleMode> throttles, String after, int size) {
        // One more than the page shows whether there is a next, and spares sorting them all.
        TreeSet<String> first = new TreeSet<>(ID_ORDER);
        Stream.concat(
                        throttles.keySet().stream(),
                        naming.view().instances(Services.P2P_PEER).stream().map(Entry::id))
                .filter(id -> ID_ORDER.compare(id, after) > 0)
                .forEach(id -> {
                    if ((first.size() <= size || ID_ORDER.compare(id, first.last()) < 0)
                            && first.add(id)
                            && first.size() > size + 1) {
                        first.pollLast();
                    }
                });
        List<PeerView> peers = first.stream()
                .limit(size)
                .map(id -> PeerView.of(id, throttles.get(id), known(id)))
                .toList();
        return new PeerList(peers, first.size() > size ? peers.get(size - 1).id() : null);
    }

    private static PeerList found(PeerList page, Search search, int size) {
        List<PeerView> found =
                page.peers.stream().filter(peer -> search.matches(peer.id())).toList();
        return found.size() > size
                ? new PeerList(found.subList(0, size), found.get(size - 1).id())
                : new PeerList(found, page.next);
    }

    private Optional<Entry> known(String peer) {
        return naming.view().find(Services.P2P_PEER, peer);
    }
}
