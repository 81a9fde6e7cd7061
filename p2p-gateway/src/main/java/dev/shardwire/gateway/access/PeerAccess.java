package dev.shardwire.gateway.access;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks the names that a caller gives, and what its token says of them. Names are returned in their normal form. */
@Component
public final class PeerAccess {
    /** Far more than any tree's depth allows. It keeps a huge path from being held in a queue. */
    private static final int MAX_PATH_CHARS = 16 * 1024;

    private final Limits limits;
    private final int maxIgnored;

    PeerAccess(Limits limits, GatewaySettings settings) {
        this.limits = limits;
        maxIgnored = settings.maxIgnored();
    }

    /** The peer that the caller acts as. */
    public String self(Caller caller, String field, @Nullable String text) {
        String peer = peer(field, text);
        if (!caller.has(Scopes.PEER_ADMIN) && !peer.equals(caller.subject())) {
            throw Refusal.forbidden("'%s' is %s, but this token acts only as the peer in its 'sub' claim."
                    .formatted(field, Refusal.quote(peer)));
        }
        return peer;
    }

    /** Local mode grants every scope, but cannot tell a server from a player, so there all have a player's quotas. */
    public boolean isAdmin(Caller caller) {
        return !caller.isLocal() && caller.has(Scopes.PEER_ADMIN);
    }

    public Rights rightsOf(Caller caller) {
        return !isAdmin(caller) && caller.throttle() == null
                ? Rights.PLAYER
                : new Rights(isAdmin(caller), caller.throttle(), null);
    }

    /** A peer's id or a group's path. Whether the sender may reach a group depends on its roles, and is checked later. */
    public String target(@Nullable String text) {
        return text != null && Envelope.isGroup(text) ? group("target", text).text() : peer("target", text);
    }

    public BusPath group(String field, @Nullable String text) {
        if (text == null) {
            throw Refusal.missing(field);
        }
        if (text.length() > MAX_PATH_CHARS) {
            throw Refusal.badRequest("'" + field + "' is too long to be the path of a bus, such as /realm/guild.");
        }
        return BusPath.parse(field, text, limits);
    }

    /** A group that a server runs. */
    public BusPath managedGroup(Caller caller, String text) {
        BusPath bus = group("bus", text);
        if (!covers(caller, bus)) {
            throw Refusal.forbidden(
                    "'bus' is " + Refusal.quote(bus.text()) + ", which is outside the token's 'buses' claim.");
        }
        return bus;
    }

    public static Refusal outsideClaim(Caller caller, String field, BusPath bus) {
        String why = caller.narrowedTo("buses") == null
                ? "but the token has no 'buses' claim"
                : "which is outside the token's 'buses' claim";
        return Refusal.forbidden("'%s' is %s, %s, and no server has made this peer a member."
                .formatted(field, Refusal.quote(bus.text()), why));
    }

    /** A player without the claim {@code buses} has no bus. A server without it has all, as on the router. */
    public boolean covers(Caller caller, BusPath bus) {
        List<String> granted = caller.narrowedTo("buses");
        return caller.has(Scopes.SERVICE)
                || (granted == null ? caller.has(Scopes.PEER_ADMIN) : bus.isWithinAny(BusPath.ofClaim(granted)));
    }

    public List<String> ignoreList(String field, List<String> peers) {
        if (peers.size() > maxIgnored) {
            throw Refusal.tooMany(
                    "'%s' holds at most %d peers (shardwire.gateway.max-ignored).".formatted(field, maxIgnored));
        }
        return peers.stream().map(peer -> limits.name(field, peer)).distinct().toList();
    }

    public String peer(String field, @Nullable String text) {
        String peer = limits.name(field, text);
        if (peer.startsWith("/")) {
            throw Refusal.badRequest("'" + field + "' starts with '/', as only a bus does. Choose another id.");
        }
        return peer;
    }
}
