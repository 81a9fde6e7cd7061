package dev.shardwire.cli;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a command presents to a service.
 *
 * @param source where the token is from, or null if there is none
 */
record Credentials(@Nullable String source, Supplier<@Nullable String> token) {
    static final Credentials NONE = new Credentials(null, () -> null);

    private static final Duration LIFETIME = Duration.ofMinutes(30);

    /** Takes a token as it was copied: from a header, from JSON, or broken over lines. */
    static Credentials given(String source, String pasted) {
        String token = pasted.replaceAll("[\"']", "")
                .strip()
                .replaceFirst("(?i)^(authorization:\\s*)?bearer\\s", "")
                .replaceAll("\\s", "");
        if (!token.matches("[\\w.~+/=-]+")) {
            throw Failure.usage(source + " does not hold a token. shardwire token mints one.");
        }
        return new Credentials(source, () -> token);
    }

    /** Each token is short-lived, and is replaced in time for a stream to go on. */
    static Credentials minted(Signer signer, String scope) {
        return new Credentials(Environment.SECRET, new Supplier<@Nullable String>() {
            private String token = "";
            private Instant renewAt = Instant.MIN;

            @Override
            public synchronized String get() {
                Instant now = signer.now();
                if (now.isAfter(renewAt)) {
                    token = signer.sign(Map.of("sub", "shardwire-cli", "scope", scope), LIFETIME);
                    renewAt = now.plus(LIFETIME.dividedBy(2));
                }
                return token;
            }
        });
    }
}
