package dev.shardwire.server.web.access;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Spring's own names for a login service.
 *
 * @param issuerUri the issuer that tokens must name, and where its keys are discovered
 * @param jwkSetUri where its keys are, if not to be discovered
 * @param audiences if any, a token must name one of them
 */
@ConfigurationProperties(IssuerSettings.PREFIX)
public record IssuerSettings(
        @DefaultValue("") String issuerUri,
        @DefaultValue("") String jwkSetUri,
        @DefaultValue List<String> audiences) {
    static final String PREFIX = "spring.security.oauth2.resourceserver.jwt";

    public IssuerSettings {
        issuerUri = issuerUri.strip();
        jwkSetUri = jwkSetUri.strip();
        audiences = audiences.stream().filter(audience -> !audience.isBlank()).toList();
        if (issuerUri.isEmpty() && !jwkSetUri.isEmpty()) {
            throw new IllegalArgumentException(
                    "Set " + PREFIX
                            + ".issuer-uri to the 'iss' of your tokens. Some providers sign all their customers' tokens with the same keys.");
        }
        if (!issuerUri.isEmpty() && audiences.isEmpty()) {
            throw new IllegalArgumentException(
                    "Set " + PREFIX
                            + ".audiences to the 'aud' of your tokens. Otherwise a token that the issuer made for any other application would do.");
        }
        // Where nothing is discovered, an issuer's name need not be a URL.
        if (!jwkSetUri.isEmpty()) {
            requireUrl("jwk-set-uri", jwkSetUri);
        } else if (!issuerUri.isEmpty()) {
            requireUrl("issuer-uri", issuerUri);
        }
    }

    boolean isSet() {
        return !issuerUri.isEmpty();
    }

    private static void requireUrl(String setting, String url) {
        if (!url.matches("(?i)https?://[^\\s/]\\S*")) {
            throw new IllegalArgumentException(
                    "%s.%s must be a URL such as https://login.example.com, not '%s'.".formatted(PREFIX, setting, url));
        }
    }
}
