package dev.shardwire.cloud;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Registration;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Works out what this application says about itself. */
final class OwnEntry {
    private OwnEntry() {}

    /**
     * Empty if nobody could call it: it runs no web server and advertises no URL.
     *
     * @param hostAddress asked only if the server listens on every address
     */
    static Optional<Registration> of(
            ShardwireSettings settings, Environment environment, Supplier<@Nullable InetAddress> hostAddress) {
        return Optional.ofNullable(settings.advertisedUrl())
                .or(() -> Optional.ofNullable(environment.getProperty("local.server.port", Integer.class))
                        .filter(port -> port > 0)
                        .map(port -> serverUrl(Binder.get(environment), hostAddress, port)))
                .map(url -> Registration.of(
                                service(environment),
                                requireNonNullElse(settings.discovery().instanceId(), url.getRawAuthority()),
                                url.toString())
                        .withMetadata(settings.discovery().metadata()));
    }

    private static String service(Environment environment) {
        String name = environment.getProperty("spring.application.name", "");
        if (name.isBlank()) {
            throw new IllegalStateException(
                    "Set spring.application.name to the name to register under, or shardwire.discovery.register=false.");
        }
        return name.strip();
    }

    private static URI serverUrl(Binder properties, Supplier<@Nullable InetAddress> hostAddress, int port) {
        InetAddress bound = properties.bind("server.address", InetAddress.class).orElse(null);
        InetAddress address = bound != null && !bound.isAnyLocalAddress()
                ? bound
                : requireNonNullElse(hostAddress.get(), InetAddress.getLoopbackAddress());
        boolean secure = properties
                .bind("server.ssl", Bindable.mapOf(String.class, String.class))
                .map(ssl -> !"false".equalsIgnoreCase(ssl.get("enabled")))
                .orElseGet(() -> false);
        return URI.create((secure ? "https://" : "http://")
                + NetUtil.toSocketAddressString(NetUtil.toAddressString(address), port));
    }
}
