package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A peer's handlers of messages, or those of calls, and what the gateway knows of their prefixes. On the client's loop. */
final class Prefixes<H> {
    private static final String EVERY_PREFIX = "*";

    /** Servers and proxies bound a URL. The prefixes past this are named after {@code ready}. */
    private static final int MAX_PATH_CHARS = 3_000;

    record Entry<H>(Listening listening, H handler) {}

    private record Listen(String prefix, String only) {}

    private final String kind;
    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final Events events;

    /** The lists never change, so that another thread may walk one. */
    private final Map<String, List<Entry<H>>> byPrefix = new LinkedHashMap<>();

    private final Set<String> inHandshake = new HashSet<>();
    private boolean isUsable;
    private @Nullable RuntimeException closedBy;

    /** @param kind {@code objects} or {@code requests} */
    Prefixes(String kind, Callbacks callbacks, ReconnectingSocket socket, Events events) {
        this.kind = kind;
        this.callbacks = callbacks;
        this.socket = socket;
        this.events = events;
    }

    /** On any thread. {@code onAdded} runs on the loop, and {@code onClosed} on the thread that closes. */
    Listening add(String typed, H handler, Runnable onAdded, Runnable onClosed) {
        String prefix = Names.of("prefix", typed);
        Listening listening = new Listening(callbacks, closed -> {
            onClosed.run();
            callbacks.onLoop(() -> remove(prefix, closed));
        });
        callbacks.onLoop(() -> {
            if (closedBy != null) {
                listening.accepted.completeExceptionally(closedBy);
                return;
            }
            byPrefix.put(prefix, joined(exactly(prefix), List.of(new Entry<>(listening, handler))));
            onAdded.run();
            listen(prefix);
        });
        return listening;
    }

    /** Those of the prefix itself come first. */
    List<Entry<H>> covering(String prefix) {
        return joined(exactly(prefix), exactly(EVERY_PREFIX));
    }

    List<Entry<H>> all() {
        return byPrefix.values().stream().flatMap(List::stream).toList();
    }

    /** Names the prefixes in the handshake, so that no sender finds the peer there without its handlers. */
    Endpoint addTo(Endpoint handshake) {
        inHandshake.clear();
        Endpoint named = handshake;
        for (String prefix : byPrefix.keySet()) {
            Endpoint longer = named.with(kind, prefix);
            // In a query, a comma separates prefixes.
            if (!prefix.contains(",") && longer.path().length() <= MAX_PATH_CHARS) {
                named = longer;
                inHandshake.add(prefix);
            }
        }
        return named;
    }

    /** For a handshake without {@link #addTo}. */
    void leaveOut() {
        inHandshake.clear();
    }

    boolean isInHandshake() {
        return !inHandshake.isEmpty();
    }

    void onUsable() {
        isUsable = true;
        inHandshake.stream().filter(prefix -> !byPrefix.containsKey(prefix)).forEach(this::unlisten);
        for (String prefix : List.copyOf(byPrefix.keySet())) {
            if (inHandshake.contains(prefix)) {
                accept(exactly(prefix));
            } else {
                listen(prefix);
            }
        }
    }

    void onUnusable() {
        isUsable = false;
    }

    void onClientRefused(Refusal why) {
        all().forEach(entry -> entry.listening.failWaiting(why));
    }

    void close(RuntimeException why) {
        closedBy = why;
        isUsable = false;
        all().forEach(entry -> entry.listening.accepted.completeExceptionally(why));
    }

    private List<Entry<H>> exactly(String prefix) {
        return byPrefix.getOrDefault(prefix, List.of());
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return second.isEmpty()
                ? first
                : Stream.concat(first.stream(), second.stream()).toList();
    }

    private void remove(String prefix, Listening closed) {
        List<Entry<H>> rest = exactly(prefix).stream()
                .filter(entry -> entry.listening != closed)
                .toList();
        if (!rest.isEmpty()) {
            byPrefix.put(prefix, rest);
        } else if (byPrefix.remove(prefix) != null && isUsable) {
            unlisten(prefix);
        }
        closed.accepted.cancel(false);
    }

    private void unlisten(String prefix) {
        socket.request(Json.frame("unlisten", new Listen(prefix, kind)));
        // The gateway takes this one to mean every prefix.
        if (prefix.equals(EVERY_PREFIX)) {
            List.copyOf(byPrefix.keySet()).forEach(this::listen);
        }
    }

    private void listen(String prefix) {
        if (!isUsable) {
            return;
        }
        List<Entry<H>> entries = exactly(prefix);
        socket.request(Json.frame("listen", new Listen(prefix, kind))).whenComplete((ok, failure) -> {
            if (failure == null) {
                accept(entries);
            } else if (failure instanceof Refusal why && !why.isUnavailable()) {
                // Kept, it would spoil the next handshake.
                entries.forEach(entry -> entry.listening.accepted.completeExceptionally(why));
                entries.forEach(entry -> entry.listening.close());
                events.tell(listener -> listener.onError(why));
            }
        });
    }

    private void accept(List<Entry<H>> entries) {
        entries.forEach(entry -> entry.listening.accepted.complete(null));
    }
}
