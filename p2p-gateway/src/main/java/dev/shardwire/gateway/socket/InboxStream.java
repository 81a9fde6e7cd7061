package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.hosting.InboxCursor;
import dev.shardwire.gateway.hosting.Inboxes;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.WireSocket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Streams an inbox to a socket. A page is read only when the one before it has been written. */
final class InboxStream {
    private static final int PAGE_MESSAGES = 500;
    private static final byte[] OBJECT = Json.frame("object", Map.of());

    private final Inboxes inboxes;
    private final StateLoop loop;
    private final WireSocket socket;
    private InboxCursor cursor;
    private CompletableFuture<Boolean> change = CompletableFuture.completedFuture(false);

    InboxStream(Inboxes inboxes, StateLoop loop, WireSocket socket, InboxCursor after) {
        this.inboxes = inboxes;
        this.loop = loop;
        this.socket = socket;
        cursor = after;
    }

    void read() {
        if (!socket.isOpen()) {
            return;
        }
        CompletableFuture<Boolean> next = inboxes.nextChange(cursor.peer());
        change = next;
        inboxes.read(cursor, PAGE_MESSAGES).whenComplete((page, failure) -> {
            if (failure != null) {
                loop.eventLoop().schedule(() -> next.complete(false), 1, SECONDS);
            } else {
                write(page);
            }
            if (failure != null || page.isEmpty()) {
                next.thenRunAsync(this::read, loop);
            } else {
                next.complete(false);
                socket.whenWritten(written -> loop.execute(this::read));
            }
        });
    }

    /** Call it once the socket has closed. */
    void stop() {
        change.complete(false);
    }

    private void write(Inboxes.Page page) {
        if (page.missed()) {
            socket.send(Json.frame("gap", Map.of("cursor", page.from().text())));
        }
        page.messages().forEach(message -> socket.send(Json.merge(OBJECT, message)));
        cursor = page.cursor();
    }
}
