package dev.shardwire.server.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.shardwire.wire.Refusal;
import java.text.Normalizer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtValidationException;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtGrantedAuthoritiesConverter;
import reactor.core.publisher.Mono;

/** Verifies bearer tokens against the shared secret, the issuer, or both. With neither, the service is in local mode. */
public final class Tokens {
    private static final int MIN_SECRET_BYTES = 32;
    private static final int CACHED_TOKEN_CHARS = 4 << 20;
    private static final List<String> NARROWING_CLAIMS = List.of("services", "buses");

    private final List<ReactiveJwtDecoder> decoders = new ArrayList<>();
    private final JwtGrantedAuthoritiesConverter scopes = new JwtGrantedAuthoritiesConverter();
    /** Checking a signature costs more than the rest of a request. A key that the issuer withdraws counts within a minute. */
    private final Cache<String, Caller> verified = Caffeine.newBuilder()
            .maximumWeight(CACHED_TOKEN_CHARS)
            .<String, Caller>weigher((token, caller) -> token.length())
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    public Tokens(AuthSettings auth, IssuerSettings issuer) {
        scopes.setAuthorityPrefix("");
        if (!auth.secret().isEmpty()) {
            add(NimbusReactiveJwtDecoder.withSecretKey(keyOf(auth)).build(), "", issuer.audiences());
        }
        if (issuer.isSet()) {
            var keys = issuer.jwkSetUri().isEmpty()
                    ? NimbusReactiveJwtDecoder.withIssuerLocation(issuer.issuerUri())
                    : NimbusReactiveJwtDecoder.withJwkSetUri(issuer.jwkSetUri());
            add(keys.validateType(false).build(), issuer.issuerUri(), issuer.audiences());
        }
    }

    public boolean areRequired() {
        return !decoders.isEmpty();
    }

    /** Fails with a Refusal. In local mode any token will do. */
    public Mono<Caller> verify(String token) {
        if (!areRequired()) {
            return Mono.just(Caller.LOCAL);
        }
        Caller known = verified.getIfPresent(token);
        Mono<Caller> caller = known != null
                ? Mono.just(known)
                : decode(token, 0).map(Tokens.this::callerOf).doOnNext(found -> verified.put(token, found));
        return caller.map(Tokens::unexpired).onErrorMap(failure -> !(failure instanceof Refusal), Tokens::explain);
    }

    static SecretKey keyOf(AuthSettings auth) {
        byte[] secret = auth.secret().getBytes(UTF_8);
        if (secret.length < MIN_SECRET_BYTES) {
            throw new InvalidConfigurationPropertyValueException(
                    "shardwire.auth.secret",
                    "(hidden)",
                    "HS256 needs at least 32 bytes. 'openssl rand -hex 32' makes a good secret.");
        }
        return new SecretKeySpec(secret, "HmacSHA256");
    }

    private void add(NimbusReactiveJwtDecoder decoder, String issuerUri, List<String> audiences) {
        List<OAuth2TokenValidator<Jwt>> checks = new ArrayList<>(List.of(new JwtTimestampValidator()));
        if (!issuerUri.isEmpty()) {
            checks.add(new JwtIssuerValidator(issuerUri));
        }
        if (!audiences.isEmpty()) {
            checks.add(new JwtClaimValidator<Collection<String>>(
                    "aud", named -> named != null && !Collections.disjoint(named, audiences)));
        }
        decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(checks));
        decoders.add(decoder);
    }

    private Mono<Jwt> decode(String token, int decoder) {
        Mono<Jwt> decoded = Mono.defer(() -> decoders.get(decoder).decode(token));
        if (decoder == decoders.size() - 1) {
            return decoded.timeout(Duration.ofSeconds(5));
        }
        // A failed validation means that the signature was this decoder's.
        return decoded.onErrorResume(
                failure -> !(failure instanceof JwtValidationException), failure -> decode(token, decoder + 1));
    }

    private Caller callerOf(Jwt jwt) {
        Map<String, List<String>> narrowing = new HashMap<>();
        for (String claim : NARROWING_CLAIMS) {
            Object value = jwt.getClaims().get(claim);
            if (value != null) {
                Collection<?> values = value instanceof Collection<?> many ? many : List.of(value);
                narrowing.put(
                        claim, values.stream().map(name -> nameIn(claim, name)).toList());
            }
        }
        String subject = jwt.getSubject();
        return new Caller(
                false,
                subject == null ? null : nameIn("sub", subject),
                scopes.convert(jwt).stream()
                        .map(GrantedAuthority::getAuthority)
                        .filter(Objects::nonNull)
                        .collect(toUnmodifiableSet()),
                Map.copyOf(narrowing),
                jwt.getExpiresAt());
    }

    private static String nameIn(String claim, @Nullable Object value) {
        if (!(value instanceof String name)) {
            throw Refusal.unauthorized("The token's '" + claim + "' claim must be an array of strings.");
        }
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    /** Spring allows a minute of clock skew, but a socket closes on the second, and must not reopen with the same token. */
    private static Caller unexpired(Caller caller) {
        Instant expiresAt = caller.expiresAt();
        if (expiresAt != null && !Instant.now().isBefore(expiresAt)) {
            throw Refusal.unauthorized("The token expired at " + expiresAt + ". Get a new one.");
        }
        return caller;
    }

    private static Refusal explain(Throwable failure) {
        if (failure instanceof JwtValidationException) {
            return Refusal.unauthorized("The token was refused: " + failure.getMessage());
        }
        if (failure instanceof BadJwtException || failure instanceof IllegalArgumentException) {
            return Refusal.unauthorized("The token is not a JWT signed with this service's secret or by its issuer.");
        }
        return Refusal.unavailable("The token issuer's keys cannot be fetched. Try again.");
    }
}
