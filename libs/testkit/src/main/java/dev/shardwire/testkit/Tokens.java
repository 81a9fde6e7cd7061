package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Mints HS256 tokens, as a studio's login service would. Scopes are separated by spaces. */
public record Tokens(String secret) {
    private static final String ALGORITHM = "HmacSHA256";

    public static Tokens withRandomSecret() {
        return new Tokens(UUID.randomUUID().toString());
    }

    /** A token with every scope but {@code service}. */
    public String admin() {
        return mint("admin", "naming:read naming:write bus:subscribe bus:publish bus:admin metrics peer peer:admin");
    }

    public String mint(String subject, String scopes) {
        return mint(subject, scopes, Map.of());
    }

    /** A token that expires after this lifetime, rounded down to a whole second. */
    public String mint(String subject, String scopes, Duration lifetime) {
        return mint(subject, scopes, Map.of("exp", Instant.now().plus(lifetime).getEpochSecond()));
    }

    /** A token for an hour, with further claims such as {@code Map.of("buses", List.of("/A"))}. */
    public String mint(String subject, String scopes, Map<String, ?> moreClaims) {
        Map<String, Object> claims = new HashMap<>(Map.of("sub", subject, "scope", scopes));
        claims.put("exp", Instant.now().plus(Duration.ofHours(1)).getEpochSecond());
        claims.putAll(moreClaims);
        String signed = part(Map.of("alg", "HS256", "typ", "JWT")) + "." + part(claims);
        return signed + "." + base64(Unchecked.get(() -> signature(signed)));
    }

    private byte[] signature(String signed) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(ALGORITHM);
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
        return mac.doFinal(signed.getBytes(UTF_8));
    }

    private static String part(Map<String, ?> fields) {
        return base64(TestJson.text(fields).getBytes(UTF_8));
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
