package arena.lobby;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoUnit.MINUTES;

import dev.shardwire.cloud.NamingToken;
import java.time.Instant;
import java.util.List;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.stereotype.Component;

/** Mints tokens with the secret that the services run with. */
@Component
final class Tokens implements NamingToken {
    private final JwtEncoder encoder;

    Tokens(@Value("${shardwire.auth.secret}") String secret) {
        encoder = NimbusJwtEncoder.withSecretKey(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"))
                .build();
    }

    /** It opens only the hall. A player gets into a zone when the lobby puts it there. */
    String forPlayer(String name) {
        return mint(name, "peer", Hall.PATH);
    }

    /** The lobby's own. No player's name has a space, so none can pass for the lobby. */
    @Override
    public String current() {
        return mint("the lobby", "naming:read naming:write bus:admin bus:subscribe bus:publish peer:admin", "/arena");
    }

    private String mint(String subject, String scopes, String bus) {
        // The same text for a minute, since the Java clients renew their sockets whenever it changes.
        Instant now = Instant.now().truncatedTo(MINUTES);
        JwtClaimsSet claims = JwtClaimsSet.builder()
                .subject(subject)
                .claim("scope", scopes)
                .claim("buses", List.of(bus))
                .issuedAt(now)
                .expiresAt(now.plus(15, MINUTES))
                .build();
        return encoder.encode(JwtEncoderParameters.from(claims)).getTokenValue();
    }
}
