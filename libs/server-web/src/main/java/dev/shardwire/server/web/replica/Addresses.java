package dev.shardwire.server.web.replica;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.netty.util.NetUtil;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;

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
        InetAddress own = bound == null || bound.isAnyLocalAddress() ? networkAddress() : bound;
        String host = NetUtil.toAddressString(own);
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }

    /** Not the address of the host's name: Debian and Ubuntu map that to 127.0.1.1, which every replica would advertise. */
    private static InetAddress networkAddress() {
        try {
            List<InetAddress> addresses = new ArrayList<>();
            for (NetworkInterface card : NetworkInterface.networkInterfaces()
                    .sorted(comparingInt(NetworkInterface::getIndex))
                    .toList()) {
                if (card.isUp() && !card.isLoopback()) {
                    card.inetAddresses()
                            .filter(address -> !address.isLinkLocalAddress())
                            .forEach(addresses::add);
                }
            }
            return addresses.stream()
                    .min(comparing(Inet6Address.class::isInstance))
                    .orElseGet(InetAddress::getLoopbackAddress);
        } catch (SocketException e) {
            throw new UncheckedIOException("This host's addresses cannot be listed. Set shardwire.advertised-url.", e);
        }
    }
}
