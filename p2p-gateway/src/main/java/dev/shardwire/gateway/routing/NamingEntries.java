package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Rendezvous;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.web.replica.Addresses;
import java.net.URI;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** What this gateway says in the naming service, and what it reads there about the others. */
@Component
public final class NamingEntries {
    /** The metadata of a {@code p2p-peer} entry: its gateway's id, and {@code object} or {@code packet}. */
    public static final String GATEWAY = "gateway";

    public static final String SOCKET = "socket";

    private static final Logger log = LoggerFactory.getLogger(NamingEntries.class);

    /** New for each run, so that message ids never repeat. */
    private final String id = HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12);

    private final NamingClient naming;
    private final CompletableFuture<URI> url;

    NamingEntries(NamingClient naming, Addresses addresses, Partitions partitions) {
        this.naming = naming;
        url = addresses.advertised();
        // Other gateways would pass hosted peers' sends to one that cannot reach Redis.
        partitions.firstUp().thenRun(() -> announce(Status.UP));
    }

    public String gatewayId() {
        return id;
    }

    /** Completes on the state loop once a peer can be claimed. */
    public CompletableFuture<?> listening() {
        return url.thenRunAsync(() -> {}, naming.loop());
    }

    /** Whether the peer's id belongs to a connection that this one must not replace. */
    public CompletableFuture<Boolean> isKeptFrom(String peer, Login login) {
        return login.session().isEmpty()
                ? CompletableFuture.completedFuture(false)
                : naming.lookup(Services.P2P_PEER, peer)
                        .thenApply(entry -> entry.isPresent()
                                && login.yieldsTo(Login.fromMetadata(entry.get().metadata())));
    }

    /** Takes the peer over from wherever it was. Call it after {@link #listening}. */
    public CompletableFuture<?> claim(String peer, Login login, Map<String, String> metadata) {
        return naming.register(entryOf(peer, login, metadata));
    }

    /** Changes a claimed entry, unless the peer has moved on. */
    public CompletableFuture<?> update(String peer, Login login, Map<String, String> metadata) {
        return naming.registerUnlessSuperseded(entryOf(peer, login, metadata));
    }

    public void release(String peer) {
        naming.unregister(Services.P2P_PEER, peer);
    }

    CompletableFuture<?> announce(Status status) {
        return url.thenCompose(own -> naming.register(Registration.of(Services.P2P_GATEWAY, id, own.toString())
                        .withStatus(status)))
                .whenComplete((cursor, failure) -> {
                    if (failure != null && status == Status.UP) {
                        log.warn("The naming service did not register this gateway: {}", failure.getMessage());
                    }
                });
    }

    /** The gateway that a hosted peer's sends go through; empty if it is this one. */
    Optional<URI> homeOf(String peer) {
        Map<String, Entry> up = new HashMap<>();
        for (Entry gateway : naming.view().instances(Services.P2P_GATEWAY)) {
            if (gateway.status() == Status.UP && !gateway.addresses().isEmpty()) {
                up.put(gateway.addresses().get(0), gateway);
            }
        }
        // By URL, so that a gateway which restarts in place gets the same peers back.
        return Rendezvous.pick(peer, up.keySet()).map(up::get).flatMap(this::elsewhere);
    }

    /** The URL in a gateway's or a peer's entry; empty if it is this gateway's own, or unusable. */
    Optional<URI> elsewhere(Entry entry) {
        try {
            return entry.addresses().stream()
                    .findFirst()
                    .map(URI::create)
                    .filter(address -> !address.equals(url.getNow(address)));
        } catch (IllegalArgumentException notAUrl) {
            return Optional.empty();
        }
    }

    private Registration entryOf(String peer, Login login, Map<String, String> ofSocket) {
        Map<String, String> metadata = new HashMap<>(ofSocket);
        metadata.putAll(login.toMetadata());
        metadata.put(GATEWAY, id);
        return Registration.of(Services.P2P_PEER, peer, url.join().toString()).withMetadata(metadata);
    }
}
