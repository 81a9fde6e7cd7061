package dev.shardwire.gateway.api;

import static dev.shardwire.server.web.access.Scopes.PEER_ADMIN;
import static io.swagger.v3.oas.annotations.media.Schema.RequiredMode.REQUIRED;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.group.Groups;
import dev.shardwire.gateway.presence.MemberState;
import dev.shardwire.gateway.presence.Rosters;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.gateway.redis.Roles;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Groups that servers control. */
@RestController
record GroupController(
        StateLoop loop, PeerAccess access, Groups groups, Roles roles, Rosters rosters, PeerSockets sockets) {
    private static final String BUS = "The bus's path. In a URL, write its slashes as %2F";

    @Schema(example = Examples.HISTORY)
    record GroupSettings(
            @Schema(requiredMode = REQUIRED, description = "How many of the last messages to keep, from 0 to 1,000")
            @Nullable
            Integer history) {}

    @Schema(example = Examples.ROLE)
    record NewMember(
            @Schema(description = "A `listener` may not send to the group", defaultValue = "member") @Nullable
            Role role) {}

    record MemberList(List<MemberState> members) {}

    @Operation(
            tags = "Groups",
            summary = "Keep a group's last messages",
            description = "A group is a bus, so create that on the bus router first.")
    @ApiResponse(responseCode = "200", description = "The settings")
    @ApiResponse(responseCode = "404", description = "There is no such bus")
    @PutMapping("/v1/groups/{bus}")
    Mono<GroupSettings> setGroup(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = BUS, example = Examples.GROUP) @PathVariable String bus,
            @RequestBody GroupSettings settings) {
        BusPath path = access.managedGroup(caller, bus);
        Integer history = settings.history;
        if (history == null) {
            throw Refusal.missing("history");
        }
        return loop.call(() -> groups.keepHistory(path, history)).thenReturn(settings);
    }

    @Operation(
            tags = "Groups",
            summary = "Put a peer in a group, or change its role",
            description = "It needs no claim, and stays across reconnects.")
    @ApiResponse(
            responseCode = "200",
            description = "The member. If it is connected, it gets the group's messages from now on")
    @ApiResponse(responseCode = "404", description = "There is no such bus")
    @PutMapping("/v1/groups/{bus}/members/{peer}")
    Mono<MemberState> addMember(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = BUS, example = Examples.GROUP) @PathVariable String bus,
            @Parameter(example = Examples.PEER) @PathVariable String peer,
            @RequestBody(required = false) @Nullable NewMember member) {
        BusPath path = access.managedGroup(caller, bus);
        String id = access.peer("peer", peer);
        Role role = member == null || member.role == null ? Role.MEMBER : member.role;
        return loop.call(() -> groups.idOf("bus", path)
                .thenCompose(busId -> roles.assign(busId, id, role))
                .thenCompose(stored -> sockets.refresh(id, null))
                .thenApply(told -> new MemberState(id, role, rosters.isOnline(id))));
    }

    @Operation(tags = "Groups", summary = "List a group's members, with those who have joined by their claims")
    @ApiResponse(responseCode = "200", description = "All of them, by id")
    @ApiResponse(responseCode = "404", description = "There is no such bus")
    @GetMapping("/v1/groups/{bus}/members")
    Mono<MemberList> listMembers(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = BUS, example = Examples.GROUP) @PathVariable String bus) {
        BusPath path = access.managedGroup(caller, bus);
        return loop.call(() -> groups.idOf("bus", path).thenCompose(rosters::members))
                .map(MemberList::new);
    }

    @Operation(
            tags = "Groups",
            summary = "Take a peer out of a group",
            description = "It can come back only if its token's claim lets it.")
    @ApiResponse(responseCode = "204", description = "It is not in the group")
    @ApiResponse(responseCode = "404", description = "There is no such bus")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/v1/groups/{bus}/members/{peer}")
    Mono<Void> removeMember(
            @Needs(PEER_ADMIN) Caller caller,
            @Parameter(description = BUS, example = Examples.GROUP) @PathVariable String bus,
            @Parameter(example = Examples.PEER) @PathVariable String peer) {
        BusPath path = access.managedGroup(caller, bus);
        String id = access.peer("peer", peer);
        return loop.call(() -> groups.idOf("bus", path).thenCompose(busId -> remove(busId, id)));
    }

    private CompletableFuture<Void> remove(String busId, String peer) {
        return roles.unassign(busId, peer)
                .thenCompose(hadRole -> sockets.refresh(peer, busId).thenAccept(isOut -> {
                    // Nothing is stored of a peer that has joined by its claim, so its gateway can learn of this in no
                    // other way.
                    if (!hadRole && !isOut) {
                        throw Refusal.unavailable(
                                "The peer's gateway cannot be reached, so it may still be in the group. Try again.");
                    }
                }));
    }
}
