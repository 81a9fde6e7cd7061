package dev.shardwire.gateway.access;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks the names that a caller gives, and that its token covers them. Each method returns the normal form. */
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

    /** A peer's id, or a bus that the caller may send to. */
    public String target(Caller caller, @Nullable String text) {
        return text != null && text.startsWith("/")
                ? group(caller, "target", text).text()
                : peer("target", text);
    }

    public BusPath group(Caller caller, String field, @Nullable String text) {
        if (text == null) {
            throw Refusal.missing(field);
        }
        if (text.length() > MAX_PATH_CHARS) {
            throw Refusal.badRequest("'" + field + "' is too long to be the path of a bus, such as /realm/guild.");
        }
        BusPath bus = BusPath.parse(field, text, limits);
        if (!covers(caller, bus)) {
            String why = caller.narrowedTo("buses") == null
                    ? "but the token has no 'buses' claim, and groups need one"
                    : "which is outside the token's 'buses' claim";
            throw Refusal.forbidden("'%s' is %s, %s.".formatted(field, Refusal.quote(bus.text()), why));
        }
        return bus;
    }

    public boolean covers(Caller caller, BusPath bus) {
        List<String> granted = Objects.requireNonNullElse(caller.narrowedTo("buses"), List.of());
        return caller.isLocal() || caller.has(Scopes.SERVICE) || bus.isWithinAny(BusPath.ofClaim(granted));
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
