package dev.shardwire.server.web.replica;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;

/** @param advertisedUrl where others reach this replica; by default its own address and port */
@ConfigurationProperties("shardwire")
public record AddressSettings(
        @Nullable URI advertisedUrl, @DefaultValue Naming naming) {
    public AddressSettings {
        if (advertisedUrl != null) {
            requireHttp("shardwire.advertised-url", advertisedUrl);
        }
    }

    /** @param urls the naming service's replicas */
    public record Naming(
            @DefaultValue("http://localhost:8081") List<URI> urls) {
        public Naming {
            Assert.notEmpty(urls, "shardwire.naming.urls must list at least one URL");
            urls.forEach(url -> requireHttp("shardwire.naming.urls", url));
        }
    }

    private static void requireHttp(String setting, URI url) {
        Assert.isTrue(
                String.valueOf(url.getScheme()).matches("https?") && url.getAuthority() != null,
                () -> "%s takes URLs such as http://host:8081, not '%s'".formatted(setting, url));
    }
}
