package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Questions to the registry. In an outage they fail at once. At the start, while the client is refused, and while
 * it leaves a replica that works, they wait for the next attempt to connect, since only that can tell whether there is one.
 */
final class Lookups {
    private final ReconnectingSocket socket;
    private final List<Lookup> waiting = new ArrayList<>();
    private boolean awaitAttempt;
    private @Nullable Refusal outage;

    private record Lookup(InstanceId id, CompletableFuture<Optional<Entry>> found) {}

    private record Found(@Nullable Entry entry) {}

    Lookups(ReconnectingSocket socket, boolean awaitFirstAttempt) {
        this.socket = socket;
        this.awaitAttempt = awaitFirstAttempt;
    }

    void add(InstanceId id, CompletableFuture<Optional<Entry>> found) {
        if (outage != null) {
            found.completeExceptionally(outage);
        } else if (mayWait()) {
            waiting.add(new Lookup(id, found));
        } else {
            send(new Lookup(id, found));
        }
    }

    /** Also if the replica has lost Redis, since it still answers with what it knows. */
    void onHelloAnswered() {
        outage = null;
        awaitAttempt = false;
        takeWaiting().forEach(this::send);
    }

    /** The socket is about to be closed, and not for an outage. */
    void onMoving() {
        awaitAttempt = true;
    }

    void onOpen() {
        outage = null;
    }

    void onNotAdmitted(Refusal why) {
        outage = why.isUnavailable() ? why : null;
        awaitAttempt = !why.isUnavailable();
        takeWaiting().forEach(lookup -> lookup.found.completeExceptionally(why));
    }

    void close() {
        awaitAttempt = false;
        takeWaiting().forEach(lookup -> lookup.found.cancel(false));
    }

    private boolean mayWait() {
        return awaitAttempt && waiting.size() < Callers.MAX_WAITING;
    }

    private List<Lookup> takeWaiting() {
        List<Lookup> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }

    private void send(Lookup lookup) {
        socket.request(Json.frame("lookup", lookup.id)).whenComplete((ok, refusal) -> {
            if (refusal != null) {
                if (mayWait()) {
                    waiting.add(lookup);
                } else {
                    lookup.found.completeExceptionally(refusal);
                }
                return;
            }
            try {
                lookup.found.complete(Optional.ofNullable(ok.read(Found.class).entry()));
            } catch (RuntimeException unreadable) {
                lookup.found.completeExceptionally(unreadable);
            }
        });
    }
}
