package dev.shardwire.cloud;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** @param advertisedUrl where others reach this instance; by default its own address and port */
@ConfigurationProperties("shardwire")
record ShardwireSettings(
        @Nullable URI advertisedUrl,
        @DefaultValue Naming naming,
        @DefaultValue Discovery discovery) {
    ShardwireSettings {
        if (advertisedUrl != null) {
            requireUrl("shardwire.advertised-url", advertisedUrl);
        }
    }

    /**
     * @param urls the naming replicas, or a load balancer in front of them
     * @param token the bearer token, if the naming service asks for one
     */
    record Naming(
            @DefaultValue("http://localhost:8081") List<URI> urls,
            @Nullable String token) {
        Naming {
            urls.forEach(url -> requireUrl("shardwire.naming.urls", url));
            // A secret read from a file ends in a newline, and an unset variable leaves an empty text.
            token = token == null || token.isBlank() ? null : token.strip();
        }
    }

    /**
     * @param register whether this application registers itself
     * @param instanceId its id; by default the host and port that it advertises
     * @param metadata what its entry says beside its address
     * @param watch the services that it looks up; by default all but {@code p2p-peer}
     * @param drainTime how long it goes on serving after it has turned {@code draining} to shut down
     * @param timeout how long a lookup, or a shutdown, waits for the naming service
     */
    record Discovery(
            @DefaultValue("true") boolean register,
            @Nullable String instanceId,
            @DefaultValue Map<String, String> metadata,
            @Nullable List<String> watch,
            @DefaultValue("2s") Duration drainTime,
            @DefaultValue("3s") Duration timeout) {
        Discovery {
            if (drainTime.isNegative()) {
                throw new IllegalArgumentException("shardwire.discovery.drain-time must not be negative.");
            }
            if (timeout.compareTo(Duration.ZERO) <= 0) {
                throw new IllegalArgumentException("shardwire.discovery.timeout must be above zero.");
            }
        }
    }

    private static void requireUrl(String setting, URI url) {
        if (url.getScheme() == null || url.getRawAuthority() == null) {
            throw new IllegalArgumentException(
                    "%s must be a URL such as http://10.0.0.7:8081, not '%s'.".formatted(setting, url));
        }
    }
}
