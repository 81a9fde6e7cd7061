package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.redis.InboxReader;
import dev.shardwire.gateway.redis.Inboxes;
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
    private final InboxReader reader;
    private final WireSocket socket;
    private InboxCursor cursor;
    private CompletableFuture<Boolean> change = CompletableFuture.completedFuture(false);

    InboxStream(SessionParts parts, WireSocket socket, InboxCursor after) {
        inboxes = parts.inboxes();
        loop = parts.loop();
        reader = new InboxReader(inboxes, parts.pools().unwritten(), loop, after.peer());
        this.socket = socket;
        cursor = after;
    }

    void read() {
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
