package dev.shardwire.gateway.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;

/** Picks a hosted peer's gateway. All gateways pick the same, and one that comes or goes moves only its own share. */
public final class Rendezvous {
    private Rendezvous() {}

    public static Optional<String> pick(String peer, Collection<String> gateways) {
        return gateways.stream().max(Comparator.comparing(gateway -> score(peer, gateway)));
    }

    private static UUID score(String peer, String gateway) {
        return UUID.nameUUIDFromBytes((gateway + "\n" + peer).getBytes(UTF_8));
    }
}
