package dev.shardwire.server.web.replica;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.web.util.UriComponentsBuilder;

/** Where this replica is reached, and where it finds the naming service. */
public final class Addresses implements ApplicationListener<WebServerInitializedEvent> {
    private final AddressSettings settings;
    private final @Nullable InetAddress bound;
    private final CompletableFuture<URI> advertised = new CompletableFuture<>();

    /** @param bound null for every address */
    public Addresses(AddressSettings settings, @Nullable InetAddress bound) {
        this.settings = settings;
        this.bound = bound;
    }

    public List<URI> namingUrls() {
        return settings.naming().urls();
    }

    /** Completes once the server listens. */
    public CompletableFuture<URI> advertised() {
        return advertised;
    }

    @Override
    public void onApplicationEvent(WebServerInitializedEvent event) {
        // A separate management port has a namespace.
        if (event.getApplicationContext().getServerNamespace() == null) {
            URI configured = settings.advertisedUrl();
            advertised.complete(
                    configured != null
                            ? configured
                            : ownUrl(event.getWebServer().getPort()));
        }
    }

    private URI ownUrl(int port) {
        try {
            String host =
                    (bound == null || bound.isAnyLocalAddress() ? InetAddress.getLocalHost() : bound).getHostAddress();
            return UriComponentsBuilder.newInstance()
                    .scheme("http")
                    .host(host.contains(":") ? "[" + host + "]" : host)
                    .port(port)
                    .build()
                    .toUri();
        } catch (UnknownHostException e) {
            throw new UncheckedIOException("This host's name has no address. Set shardwire.advertised-url.", e);
        }
    }
}
