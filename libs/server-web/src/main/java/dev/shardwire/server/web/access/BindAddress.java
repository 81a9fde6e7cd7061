package dev.shardwire.server.web.access;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/**
 * Where the server listens.
 *
 * @param address null for every address
 */
public record BindAddress(@Nullable InetAddress address) {
    /** With no key, anyone who reaches the port may do anything, so only this machine may reach it. */
    public static BindAddress choose(@Nullable InetAddress configured, AuthSettings auth, Tokens tokens) {
        if (tokens.areRequired() || auth.trustedNetwork()) {
            return new BindAddress(configured);
        }
        if (configured != null && !configured.isLoopbackAddress()) {
            throw new InvalidConfigurationPropertyValueException(
                    "server.address",
                    configured.getHostAddress(),
                    "Without a key the service binds loopback only. Set shardwire.auth.secret (or a JWT issuer), or set shardwire.auth.trusted-network=true if everyone on the network may do everything.");
        }
        return new BindAddress(configured == null ? InetAddress.getLoopbackAddress() : configured);
    }
}
