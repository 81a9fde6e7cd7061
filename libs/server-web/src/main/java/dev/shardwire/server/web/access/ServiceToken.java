package dev.shardwire.server.web.access;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;

/** What this replica presents to the other services: the configured token, one minted from the secret, or none. */
public final class ServiceToken implements Supplier<@Nullable String> {
    private static final Duration LIFETIME = Duration.ofMinutes(30);

    private final String subject;
    private final List<String> audiences;
    private final @Nullable JwtEncoder encoder;
    private @Nullable String token;
    private Instant renewAt = Instant.MIN;

    public ServiceToken(String subject, AuthSettings auth, IssuerSettings issuer) {
        this.subject = subject;
        this.audiences = issuer.audiences();
        this.token = auth.serviceToken().isEmpty() ? null : auth.serviceToken();
        this.encoder = token == null && !auth.secret().isEmpty()
                ? NimbusJwtEncoder.withSecretKey(Tokens.keyOf(auth)).build()
                : null;
        if (token == null && encoder == null && issuer.isSet()) {
            throw new IllegalStateException(
                    "With a token issuer, " + subject
                            + " needs credentials of its own. Set shardwire.auth.service-token to a token with scope 'service', or set shardwire.auth.secret.");
        }
    }

    @Override
    public synchronized @Nullable String get() {
        Instant now = Instant.now();
        if (encoder != null && now.isAfter(renewAt)) {
            JwtClaimsSet.Builder claims = JwtClaimsSet.builder()
                    .subject(subject)
                    .claim("scope", Scopes.SERVICE)
                    .expiresAt(now.plus(LIFETIME));
            if (!audiences.isEmpty()) {
                claims.audience(audiences);
            }
            token = encoder.encode(JwtEncoderParameters.from(claims.build())).getTokenValue();
            renewAt = now.plus(LIFETIME.dividedBy(2));
        }
        return token;
    }
}
