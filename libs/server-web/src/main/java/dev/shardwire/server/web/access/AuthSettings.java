package dev.shardwire.server.web.access;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * @param secret the HS256 key of token mode, at least 32 bytes
 * @param serviceToken what this replica presents to other services, in place of a token minted from the secret
 * @param trustedNetwork lets local mode bind an address other than loopback
 * @param allowedHosts the {@code Host} names that local mode accepts besides loopback and its own
 * @param allowedOrigins the web origins that may call from a browser, such as {@code https://play.example.com}
 */
@ConfigurationProperties(AuthSettings.PREFIX)
public record AuthSettings(
        @DefaultValue("") String secret,
        @DefaultValue("") String serviceToken,
        @DefaultValue("false") boolean trustedNetwork,
        @DefaultValue List<String> allowedHosts,
        @DefaultValue List<String> allowedOrigins) {
    static final String PREFIX = "shardwire.auth";

    public AuthSettings {
        // A value read from a file or a Kubernetes secret often ends in a line break.
        secret = secret.strip();
        serviceToken = serviceToken.strip();
    }

    @Override
    public String toString() {
        return "AuthSettings[secrets hidden]";
    }
}
