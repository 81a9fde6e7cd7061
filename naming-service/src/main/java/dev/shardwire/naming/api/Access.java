package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.sync.Watch;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/** Which services a caller may read and write. Scope {@code service} is for Shardwire's own entries, and only for them. */
public final class Access {
    private Access() {}

    static boolean mayRead(Caller caller, String service) {
        return isWithinClaim(caller, service)
                && (caller.has(Scopes.NAMING_READ) || (caller.has(Scopes.SERVICE) && Services.OWN.contains(service)));
    }

    public static void requireRead(Caller caller, String service) {
        if (Services.OWN.contains(service)) {
            caller.require(Scopes.NAMING_READ, Scopes.SERVICE);
        } else {
            caller.require(Scopes.NAMING_READ);
        }
        requireWithinClaim(caller, service);
    }

    public static void requireWrite(Caller caller, String service) {
        caller.require(Services.OWN.contains(service) ? Scopes.SERVICE : Scopes.NAMING_WRITE);
        requireWithinClaim(caller, service);
    }

    static boolean mayOwn(Caller caller) {
        return caller.has(Scopes.NAMING_WRITE) || caller.has(Scopes.SERVICE);
    }

    /** Naming no service means all that the caller may read, except {@code p2p-peer}. */
    public static Watch watch(Caller caller, @Nullable Set<String> named) {
        if (named != null) {
            named.forEach(service -> requireRead(caller, service));
            return new Watch(named);
        }
        List<String> claim = caller.narrowedTo("services");
        if (claim == null && caller.has(Scopes.NAMING_READ)) {
            return Watch.DEFAULT;
        }
        Collection<String> candidates = claim == null ? Services.OWN : claim;
        return new Watch(candidates.stream()
                .filter(service -> Watch.DEFAULT.covers(service) && mayRead(caller, service))
                .collect(Collectors.toUnmodifiableSet()));
    }

    /**
     * What a session is stored as. Whoever holds a session can end its entries, so it includes who the caller is, and a
     * reader of Redis cannot present it.
     */
    static String sessionKey(Caller caller, String session) {
        byte[] identity =
                Json.bytes(List.of(requireNonNullElse(caller.subject(), ""), caller.has(Scopes.SERVICE), session));
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(identity);
            return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(digest, 18));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    /** Whose share of memory a request takes: its token's subject's, or without one its connection's. */
    public static Object memoryOwner(Caller caller, ServerWebExchange exchange) {
        String subject = caller.subject();
        return subject != null
                ? subject
                : requireNonNullElse(exchange.getRequest().getRemoteAddress(), exchange);
    }

    public static boolean isWithinClaim(Caller caller, String service) {
        List<String> claim = caller.narrowedTo("services");
        return claim == null || claim.contains(service);
    }

    private static void requireWithinClaim(Caller caller, String service) {
        if (!isWithinClaim(caller, service)) {
            throw Refusal.forbidden("The token's 'services' claim must include " + Refusal.quote(service) + ".");
        }
    }
}
