package dev.shardwire.server.web.access;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.shardwire.wire.Refusal;
import java.text.Normalizer;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Reads what a verified token grants. An issuer's token is read by the configured names alone, since its users may be
 * free to ask for any {@code scope}. One signed with the secret may also use the plain names, as the services' own do.
 */
final class Claims {
    private static final Pattern BYTES_A_SECOND = Pattern.compile("[0-9]{1,12}");

    private final ClaimSettings names;
    private final boolean takesPlainNames;
    private final Instant expiresAt;
    private final Map<String, Object> values = new HashMap<>();

    Claims(JWTClaimsSet token, ClaimSettings names, boolean takesPlainNames) {
        this.names = names;
        this.takesPlainNames = takesPlainNames;
        expiresAt = token.getExpirationTime().toInstant();
        flatten("", token.getClaims());
    }

    Caller toCaller() {
        Map<String, List<String>> narrowing = new HashMap<>();
        names.narrowing().forEach((plain, configured) -> {
            String claim = nameInUse(plain, configured);
            refuseLookalikes(plain, claim);
            if (values.containsKey(claim)) {
                narrowing.put(plain, texts(claim).map(Claims::normal).toList());
            }
        });
        Caller.ScopeSource source =
                takesPlainNames ? Caller.ScopeSource.PLAIN : new Caller.ScopeSource(names.scope(), names.scopePrefix());
        return new Caller(false, subject(), scopes(), source, Map.copyOf(narrowing), throttle(), expiresAt);
    }

    private void flatten(String path, Map<?, ?> object) {
        object.forEach((name, value) -> {
            if (value != null && values.put(path + name, value) != null) {
                throw Refusal.unauthorized("The token has two claims named " + Refusal.quote(path + name) + ".");
            }
            if (value instanceof Map<?, ?> inner) {
                flatten(path + name + ".", inner);
            }
        });
    }

    private String nameInUse(String plain, String configured) {
        return takesPlainNames && !values.containsKey(configured) ? plain : configured;
    }

    /** Whoever wrote such a claim meant to narrow the token, so ignoring it would grant too much. */
    private void refuseLookalikes(String plain, String inUse) {
        for (String claim : values.keySet()) {
            if (!claim.equals(inUse) && looksLike(plain, claim)) {
                throw Refusal.unauthorized(
                        "The token's claim %s would be ignored. Set %s.%s to its name, or leave it out of the token."
                                .formatted(Refusal.quote(claim), ClaimSettings.PREFIX, plain));
            }
        }
    }

    /** An object at such a place is something else, as when a Keycloak client is called "services". */
    private boolean looksLike(String plain, String claim) {
        boolean isNestedOrPrefixed = claim.endsWith("." + plain) || claim.endsWith(":" + plain);
        return claim.equals(plain)
                || claim.endsWith("/" + plain)
                || (isNestedOrPrefixed && !(values.get(claim) instanceof Map));
    }

    private @Nullable String subject() {
        String claim = nameInUse("sub", names.subject());
        Object subject = values.get(claim);
        if (subject != null && !(subject instanceof String || subject instanceof Long)) {
            throw Refusal.unauthorized("The token's '" + claim + "' claim must be a string.");
        }
        return subject == null ? null : normal(subject.toString());
    }

    /** Some login services can only give claims as text. */
    private @Nullable Long throttle() {
        String claim = nameInUse("throttle", names.throttle());
        Object value = values.get(claim);
        if (value == null) {
            return null;
        }
        if (!BYTES_A_SECOND.matcher(value.toString()).matches()) {
            throw Refusal.unauthorized("The token's '" + claim
                    + "' claim must be a whole number of bytes a second, of up to 12 digits, or 0 for no limit.");
        }
        return Long.valueOf(value.toString());
    }

    private Set<String> scopes() {
        String prefix = names.scopePrefix();
        Stream<String> configured = names.scope().stream()
                .flatMap(this::words)
                .filter(scope -> scope.startsWith(prefix))
                .map(scope -> scope.substring(prefix.length()));
        return Stream.concat(configured, takesPlainNames ? words("scope") : Stream.empty())
                .collect(toUnmodifiableSet());
    }

    /** An array's members stay whole: the role "customer service" must not grant {@code service}. */
    private Stream<String> words(String claim) {
        return values.get(claim) instanceof String list
                ? Stream.of(StringUtils.tokenizeToStringArray(list, " "))
                : texts(claim);
    }

    private Stream<String> texts(String claim) {
        Object value = values.getOrDefault(claim, List.of());
        Collection<?> members = value instanceof Collection<?> many ? many : List.of(value);
        if (!members.stream().allMatch(String.class::isInstance)) {
            throw Refusal.unauthorized("The token's '" + claim + "' claim must be an array of strings.");
        }
        return members.stream().map(String.class::cast);
    }

    private static String normal(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }
}
