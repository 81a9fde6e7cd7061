package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.LogEntry;
import dev.shardwire.server.redis.LogPosition;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.Store;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Which peers are hosted: kept in Redis, and in memory by following the log. Use it on the state loop. */
@Component
public final class HostedPeers {
    private static final Script HOST = Script.writing("gateway/redis/position.lua", "gateway/redis/host.lua");
    private static final Script REMOVE = Script.freeing("gateway/redis/tally.lua", "gateway/redis/remove.lua");
    private static final Script DESCRIBE = Script.reading("gateway/redis/describe.lua");
    private static final Script SCAN = Script.reading("gateway/redis/scan.lua");
    private static final String INBOX_REMOVED = "inbox-removed";
    private static final String KEEP_THROTTLE = "";

    public record Details(ThrottleMode throttle, long inboxMessages, long inboxBytes, List<String> ignore) {}

    private final Store store;
    private final Log log;
    private final Drops drops;
    private final int maxPeers;
    private final InboxChanges inboxChanges = new InboxChanges();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private Map<String, ThrottleMode> peers = new HashMap<>();

    HostedPeers(Store store, Log log, Drops drops, GatewaySettings settings, MeterRegistry meters) {
        this.store = store;
        this.log = log;
        this.drops = drops;
        maxPeers = settings.maxHostedPeers();
        drops.expect(INBOX_REMOVED);
        Gauge.builder("shardwire.gateway.hosted.peers", () -> peers.size()).register(meters);
        log.follow(new Follower());
    }

    public static Refusal notHosted(String peer) {
        return new Refusal(
                404,
                "not-hosted",
                "The peer " + Refusal.quote(peer) + " is not hosted. Host it with PUT /v1/peers/{id}.");
    }

    /** Null if, as far as this gateway knows, the peer is not hosted. */
    public @Nullable ThrottleMode throttleOf(String peer) {
        return peers.get(peer);
    }

    public boolean contains(String peer) {
        return peers.containsKey(peer);
    }

    public Stream<String> ids() {
        return peers.keySet().stream();
    }

    /** Completes once memory shows every change that any gateway has acknowledged. */
    public CompletableFuture<?> catchUp() {
        return log.catchUp();
    }

    /** The listener hears of each peer that may have been hosted, changed or removed. */
    public void onChange(Consumer<String> listener) {
        listeners.add(listener);
    }

    /** Completes with true if the peer is new. */
    public CompletableFuture<Boolean> host(String peer, ThrottleMode throttle, List<String> ignore) {
        return write(peer, throttle.text(), ignore, maxPeers).thenApply(result -> {
            if (result.equals("refused")) {
                throw Refusal.tooMany(
                        maxPeers + " peers are hosted, the cap of shardwire.gateway.max-hosted-peers. Remove some.");
            }
            return result.equals("created");
        });
    }

    public CompletableFuture<Void> setIgnored(String peer, List<String> ignore) {
        return write(peer, KEEP_THROTTLE, ignore, 0).thenAccept(result -> {
            if (result.equals("refused")) {
                throw notHosted(peer);
            }
        });
    }

    public CompletableFuture<Void> remove(String peer) {
        return log.write(REMOVE, List.of(peer, Json.bytes(new Notice(peer, null, null))))
                .thenAccept(result -> {
                    if (result.reply().isNil()) {
                        throw notHosted(peer);
                    }
                    if (result.reply().number() > 0) {
                        drops.record(INBOX_REMOVED, peer);
                    }
                });
    }

    public CompletableFuture<Optional<Details>> describe(String peer) {
        return store.run(DESCRIBE, List.of(peer))
                .thenApply(result -> Optional.of(result.reply())
                        .filter(reply -> !reply.isNil())
                        .map(reply -> new Details(
                                ThrottleMode.parse(reply.get(0).text()),
                                reply.get(1).number(),
                                reply.get(2).number(),
                                reply.get(3).list().stream()
                                        .map(Reply::text)
                                        .sorted()
                                        .toList())));
    }

    InboxChanges inboxChanges() {
        return inboxChanges;
    }

    private CompletableFuture<String> write(String peer, String throttle, List<String> ignore, int cap) {
        List<Object> arguments = new ArrayList<>(List.of(peer, throttle, cap));
        arguments.addAll(ignore);
        return log.write(HOST, arguments).thenApply(result -> result.reply().text());
    }

    private void announce(String peer) {
        listeners.forEach(listener -> listener.accept(peer));
        inboxChanges.announce(peer);
    }

    private final class Follower implements Log.Listener {
        @Override
        public CompletableFuture<LogPosition> load() {
            Map<String, ThrottleMode> loaded = new HashMap<>();
            return scan("0", loaded).thenApply(position -> {
                Set<String> concerned = new HashSet<>(peers.keySet());
                concerned.addAll(loaded.keySet());
                peers = loaded;
                concerned.forEach(HostedPeers.this::announce);
                return position;
            });
        }

        /** Completes with the position of the first page. */
        private CompletableFuture<LogPosition> scan(String cursor, Map<String, ThrottleMode> into) {
            return store.run(SCAN, List.of(cursor)).thenCompose(result -> {
                result.reply()
                        .get(1)
                        .forEachField((peer, throttle) -> into.put(peer, ThrottleMode.parse(throttle.text())));
                String next = result.reply().get(0).text();
                return next.equals("0")
                        ? CompletableFuture.completedFuture(result.position())
                        : scan(next, into).thenApply(later -> result.position());
            });
        }

        @Override
        public void entry(LogEntry entry) {
            Notice notice = Json.MAPPER.readValue(entry.payload(), Notice.class);
            if (notice.mailFor() != null) {
                notice.mailFor().forEach(inboxChanges::announce);
            }
            if (notice.peer() != null) {
                peers.compute(notice.peer(), (peer, earlier) -> notice.throttle());
                announce(notice.peer());
            }
        }

        @Override
        public void stale() {
            // A long poll must learn of the outage now, not when its wait is over.
            inboxChanges.announceAll();
        }

        @Override
        public void live() {
            inboxChanges.announceAll();
        }
    }
}
