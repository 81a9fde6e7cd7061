package dev.shardwire.server.web.replica;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.Assert;

/**
 * Where a browser finds each console, for the links between them. The addresses in the registry will not do: in a
 * container or behind a proxy, only other services reach those.
 */
@ConfigurationProperties("shardwire.consoles")
public record ConsoleSettings(
        @Nullable URI naming, @Nullable URI bus, @Nullable URI gateway) {
    public ConsoleSettings {
        requireLink("naming", naming);
        requireLink("bus", bus);
        requireLink("gateway", gateway);
    }

    private static void requireLink(String console, @Nullable URI url) {
        Assert.isTrue(
                url == null || url.toString().matches("https?://.+|/.*"),
                () -> "shardwire.consoles.%s takes a URL such as http://host:8081, or a path such as /%s/, not '%s'"
                        .formatted(console, console, url));
    }
}
