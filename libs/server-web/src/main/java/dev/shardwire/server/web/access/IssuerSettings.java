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
@ConfigurationProperties(prefix = "spring.security.oauth2.resourceserver.jwt", ignoreUnknownFields = false)
public record IssuerSettings(
        @DefaultValue("") String issuerUri,
        @DefaultValue("") String jwkSetUri,
        @DefaultValue List<String> audiences) {

    boolean isSet() {
        return !issuerUri.isEmpty() || !jwkSetUri.isEmpty();
    }
}
