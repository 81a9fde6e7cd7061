package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.redis.InboxReader;
import dev.shardwire.gateway.redis.Inboxes;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.WireSocket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Streams an inbox to a socket, once its peer is hosted. A page is read only when the one before it has been written. */
final class InboxStream {
    @Component
    record Factory(Inboxes inboxes, Pools pools, StateLoop loop) {
        InboxStream of(ConnectedPeer peer, InboxCursor after) {
            var reader = new InboxReader(inboxes, pools.unwritten(), loop, peer.id());
            return new InboxStream(inboxes, loop, reader, peer.socket(), after);
        }
    }

    private static final int PAGE_MESSAGES = 500;
    private static final byte[] OBJECT = Json.frame("object", Map.of());

    private final Inboxes inboxes;
    private final StateLoop loop;
    private final InboxReader reader;
    private final WireSocket socket;
    private InboxCursor cursor;
    private CompletableFuture<Boolean> change = CompletableFuture.completedFuture(false);

    private boolean started;

    private InboxStream(Inboxes inboxes, StateLoop loop, InboxReader reader, WireSocket socket, InboxCursor after) {
        this.inboxes = inboxes;
        this.loop = loop;
        this.reader = reader;
        this.socket = socket;
        cursor = after;
    }

    /** Gives a peer that named no cursor one to resume from. */
    CompletableFuture<?> anchor() {
        return cursor.isFresh()
                ? inboxes.anchor(cursor).thenAccept(anchored -> cursor = anchored)
                : CompletableFuture.completedFuture(null);
    }

    /** Null if the peer has none yet. */
    @Nullable
    String cursor() {
        return cursor.isFresh() ? null : cursor.text();
    }

    void start() {
        if (!started) {
            started = true;
            read();
        }
    }

    boolean isStarted() {
        return started;
    }

    CompletableFuture<?> acknowledge(@Nullable String upTo, @Nullable String prefix) {
        return inboxes.acknowledge(InboxCursor.forAcknowledging(upTo, cursor.peer(), prefix));
    }

    private void read() {
        if (!socket.isOpen()) {
            return;
        }
        CompletableFuture<Boolean> next = inboxes.nextChange(cursor.peer());
        change = next;
        reader.read(cursor, PAGE_MESSAGES, () -> next.complete(false)).whenComplete((page, failure) -> {
            if (failure == null && !page.isEmpty()) {
                next.complete(false);
                write(page);
                return;
            }
            if (failure == null) {
                cursor = page.cursor();
            } else {
                loop.eventLoop().schedule(() -> next.complete(false), 1, SECONDS);
            }
            next.thenRunAsync(this::read, loop);
        });
    }

    /** Call it once the socket has closed. */
    void stop() {
        reader.close();
        change.complete(false);
    }

    private void write(Inboxes.Page page) {
        if (page.missed()) {
            socket.send(Json.frame("gap", Map.of("cursor", page.from().text())));
        }
        page.messages().forEach(message -> socket.send(Json.merge(OBJECT, message)));
        cursor = page.cursor();
        socket.whenWritten(written -> loop.execute(this::read));
    }
}
