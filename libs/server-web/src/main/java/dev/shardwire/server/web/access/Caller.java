package dev.shardwire.server.web.access;

import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Who sent a request, and what its token grants.
 *
 * @param isLocal true in local mode, where there is no token and every scope is granted
 * @param subject the {@code sub} claim, in NFC
 * @param scopeSource where the token would have to say that it has a scope
 * @param narrowing the {@code services} and {@code buses} claims that the token has, in NFC
 * @param throttle the claim of that name: bytes a second, or 0 for no limit
 */
public record Caller(
        boolean isLocal,
        @Nullable String subject,
        Set<String> scopes,
        ScopeSource scopeSource,
        Map<String, List<String>> narrowing,
        @Nullable Long throttle,
        @Nullable Instant expiresAt) {
    public static final Caller LOCAL = new Caller(true, null, Set.of(), ScopeSource.PLAIN, Map.of(), null, null);

    public record ScopeSource(List<String> claims, String prefix) {
        static final ScopeSource PLAIN = new ScopeSource(List.of("scope"), "");
    }

    public boolean has(String scope) {
        return isLocal || scopes.contains(scope);
    }

    /** Refuses a caller that has none of these scopes. */
    public void require(String... anyOf) {
        for (String scope : anyOf) {
            if (has(scope)) {
                return;
            }
        }
        throw lacks(anyOf);
    }

    /** The refusal for a caller that has none of these scopes. */
    public Refusal lacks(String... anyOf) {
        String prefix = scopeSource.prefix();
        return Refusal.forbidden("The token's '%s' must include %s."
                .formatted(String.join("' or '", scopeSource.claims()), prefix + String.join(" or " + prefix, anyOf)));
    }

    /** Null if the token lacks this claim. */
    public @Nullable List<String> narrowedTo(String claim) {
        return narrowing.get(claim);
    }

    /** Emits when the token expires, if it ever does. */
    public Mono<Long> expiry() {
        if (expiresAt == null) {
            return Mono.never();
        }
        Duration left = Duration.between(Instant.now(), expiresAt);
        // A timer counts nanoseconds in a long, and an 'exp' may lie centuries ahead.
        return left.toDays() > 36_500 ? Mono.never() : Mono.delay(left.isNegative() ? Duration.ZERO : left);
    }

    /** Whether this token may take over a socket: all that the earlier one set up there must still be allowed. */
    public boolean canRenew(Caller earlier) {
        return Objects.equals(subject, earlier.subject)
                && scopes.containsAll(earlier.scopes)
                && narrowing.keySet().equals(earlier.narrowing.keySet())
                && narrowing.entrySet().stream()
                        .allMatch(claim -> claim.getValue()
                                .containsAll(earlier.narrowing.getOrDefault(claim.getKey(), List.of())));
    }
}
