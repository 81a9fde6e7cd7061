package dev.shardwire.naming.dns;

import dev.shardwire.naming.api.Address;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.registry.Instance;
import io.netty.util.NetUtil;
import java.net.IDN;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What DNS can say of one instance. */
record Endpoints(boolean isUp, List<Endpoint> all) {
    private static final int MAX_HOST_CHARS = 253;

    /**
     * @param host an ASCII name, or empty if there is an {@code ip}
     * @param port 0 if the address names none
     */
    record Endpoint(@Nullable InetAddress ip, String host, int port, boolean isUdp) {}

    static Endpoints of(Instance instance) {
        Entry entry = instance.toEntry();
        return new Endpoints(
                entry.status() == Status.UP,
                Address.allOf(entry).stream()
                        .flatMap(address -> endpoint(address).stream())
                        .toList());
    }

    /** Its first address of this type of record. */
    Optional<InetAddress> ip(int type) {
        return all.stream()
                .flatMap(endpoint -> Stream.ofNullable(endpoint.ip()))
                .filter(ip -> Response.typeOf(ip) == type)
                .findFirst();
    }

    /** Its first address with a port. Of those with that port, one with an IP address spares the client a lookup. */
    Optional<Endpoint> service(boolean onlyTcp) {
        List<Endpoint> usable = all.stream()
                .filter(endpoint -> endpoint.port() > 0 && !(onlyTcp && endpoint.isUdp()))
                .toList();
        return usable.stream()
                .filter(endpoint -> endpoint.port() == usable.get(0).port())
                .min(Comparator.comparing(endpoint -> endpoint.ip() == null));
    }

    private static Optional<Endpoint> endpoint(Address address) {
        // This parses a literal, and never asks a resolver.
        InetAddress ip = NetUtil.createInetAddressFromIpAddressString(address.host());
        boolean isUdp = address.scheme().equals("udp");
        if (ip != null) {
            return Optional.of(new Endpoint(ip, "", address.port(), isUdp));
        }
        try {
            return Optional.of(IDN.toASCII(address.host()))
                    .filter(host -> !host.isEmpty() && host.length() <= MAX_HOST_CHARS)
                    .map(host -> new Endpoint(null, host, address.port(), isUdp));
        } catch (IllegalArgumentException notADnsName) {
            return Optional.empty();
        }
    }
}
