package dev.shardwire.server.web.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * What a login service calls its claims. A dot leads into an object, as in {@code realm_access.roles}.
 *
 * @param scope the claims that hold scopes
 * @param scopePrefix what it puts before each scope, such as {@code api/}
 */
@ConfigurationProperties(ClaimSettings.PREFIX)
public record ClaimSettings(
        @DefaultValue("sub") String subject,
        @DefaultValue({"scope", "scp"}) List<String> scope,
        @DefaultValue("") String scopePrefix,
        @DefaultValue("services") String services,
        @DefaultValue("buses") String buses,
        @DefaultValue("throttle") String throttle) {
    static final String PREFIX = "shardwire.auth.claims";

    public ClaimSettings {
        subject = subject.strip();
        services = services.strip();
        buses = buses.strip();
        throttle = throttle.strip();
        requireName("subject", subject);
        requireName("scope", String.join("", scope));
        requireName("services", services);
        requireName("buses", buses);
        requireName("throttle", throttle);
        requireOwnClaim("services", services, List.of("buses", buses, subject), scope);
        requireOwnClaim("buses", buses, List.of("services", subject), scope);
    }

    /** The name of each narrowing claim, by its plain name. */
    Map<String, String> narrowing() {
        return Map.of("services", services, "buses", buses);
    }

    private static void requireName(String setting, String claim) {
        if (claim.isBlank()) {
            throw new IllegalArgumentException("%s.%s must name a claim.".formatted(PREFIX, setting));
        }
    }

    /** A claim with two meanings would narrow a token by the wrong list. */
    private static void requireOwnClaim(String setting, String claim, List<String> others, List<String> scopeClaims) {
        List<String> taken = new ArrayList<>(List.of("sub", "scope"));
        taken.addAll(others);
        taken.addAll(scopeClaims);
        if (taken.contains(claim)) {
            throw new IllegalArgumentException("%s.%s must name a claim of its own, but '%s' has another meaning."
                    .formatted(PREFIX, setting, claim));
        }
    }
}
