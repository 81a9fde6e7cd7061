package dev.shardwire.naming.dns;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/**
 * @param port for UDP and TCP; null for no DNS
 * @param domain under which the names lie
 * @param services the only ones to answer for, or {@code *} for all. Without any, that is all in local mode and none in
 *     token mode
 */
@ConfigurationProperties("shardwire.dns")
public record DnsSettings(
        @Nullable Integer port,
        @DefaultValue("shardwire") String domain,
        @DefaultValue List<String> services) {
    private static final int MAX_DOMAIN_CHARS = 128;

    public DnsSettings {
        domain = domain.strip().replaceAll("^\\.|\\.$", "").toLowerCase(Locale.ROOT);
        services = services.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(InstanceId::normal)
                .toList();
        Assert.isTrue(
                port == null || (port > 0 && port <= 65_535), "port must be from 1 to 65535; leave it out for no DNS");
        Assert.isTrue(
                domain.length() <= MAX_DOMAIN_CHARS && domain.matches("[\\w-]{1,63}(\\.[\\w-]{1,63})*"),
                "domain must be a DNS name of up to 128 characters, such as consul or sd.example.com");
    }
}
