package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.json.Json;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Mints HS256 JWTs that services with the same secret accept. */
final class Signer {
    private static final int MIN_SECRET_BYTES = 32;
    private static final String ALGORITHM = "HmacSHA256";
    private static final String HEADER = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";

    private final byte[] secret;
    private final List<String> audiences;
    private final InstantSource clock;

    Signer(String secret, List<String> audiences, InstantSource clock) {
        this.secret = secret.getBytes(UTF_8);
        this.audiences = audiences;
        this.clock = clock;
        if (this.secret.length < MIN_SECRET_BYTES) {
            throw Failure.usage(Environment.SECRET + " must be at least 32 bytes, or no service starts with it.");
        }
    }

    Instant now() {
        return clock.instant();
    }

    String sign(Map<String, Object> claims, Duration lifetime) {
        Map<String, Object> all = new LinkedHashMap<>(claims);
        if (!audiences.isEmpty()) {
            all.put("aud", audiences);
        }
        long nowSeconds = now().getEpochSecond();
        all.put("iat", nowSeconds);
        all.put("exp", nowSeconds + lifetime.toSeconds());
        String signed = base64(HEADER.getBytes(UTF_8)) + "." + base64(Json.bytes(all));
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret, ALGORITHM));
            return signed + "." + base64(mac.doFinal(signed.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JVM has " + ALGORITHM, e);
        }
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
