package dev.shardwire.cli;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the commands of the naming service share. */
final class Registry {
    static final List<String> COLUMNS = List.of("SERVICE", "ID", "STATUS", "ADDRESSES", "METADATA");

    /** A service that only a token which may read them all may look up. */
    private static final String IN_NO_CLAIM = "shardwire-cli-probe";

    private Registry() {}

    /** @param services none for all but {@code p2p-peer} */
    static NamingClient.Builder watching(Remote remote, List<String> services) {
        return services.isEmpty() ? remote.naming() : remote.naming().watch(services);
    }

    /** Returns once the view holds these services. */
    static void awaitView(Terminal terminal, Remote remote, NamingClient client, List<String> services) {
        // Unlike ready(), a lookup gives the cause of an outage, and is refused where the view would be silent.
        boolean isRefused = remote.await(probe(client, services)
                .thenApply(found -> false)
                .exceptionallyCompose(why -> services.isEmpty() && Futures.hasCode(why, "forbidden")
                        ? CompletableFuture.completedFuture(true)
                        : mayBeStale(client, why)));
        remote.await(client.ready());
        if (isRefused) {
            terminal.note("The token may not read every service, so some may be missing.");
        }
    }

    static CompletableFuture<?> probe(NamingClient client, List<String> services) {
        return client.lookup(services.isEmpty() ? IN_NO_CLAIM : services.get(0), "any");
    }

    static List<String> row(Entry entry) {
        String own = entry.status() == Status.UP ? "up" : "draining";
        return List.of(
                entry.service(),
                entry.id(),
                entry.statusOverride() == null ? own : "draining(operator)",
                String.join(",", entry.addresses()),
                Printable.pairs(entry.metadata()));
    }

    /** A replica without Redis refuses the lookup, yet has sent what it knows. */
    private static CompletableFuture<Boolean> mayBeStale(NamingClient client, Throwable why) {
        return client.view().cursor().isPresent()
                ? CompletableFuture.completedFuture(false)
                : CompletableFuture.failedFuture(why);
    }
}
