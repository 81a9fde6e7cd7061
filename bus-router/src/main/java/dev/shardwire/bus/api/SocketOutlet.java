package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.LargeMessages;
import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.Unsent;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.JsonStrings;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Deliveries to a socket. They are handed over a log entry at a time, so its event loop writes them together. */
final class SocketOutlet implements Outlet {
    private static final byte[] NO_TAIL = {};

    private final WireSocket socket;
    private final BiConsumer<Refusal, Object> sendError;
    private final Executor loop;
    private final long fullAtBytes;
    private final Unsent unsent;
    private final AtomicLong unwrittenBytes = new AtomicLong();
    private List<byte[]> staged = new ArrayList<>();
    private final List<byte[]> stagedLarge = new ArrayList<>(0);
    private long stagedBytes;
    private @Nullable Cursor lastCursor;
    private byte[] cursorTail = NO_TAIL;

    private record Head(String sub, String bus) {}

    private record Gap(String sub, String cursor) {}

    SocketOutlet(
            WireSocket socket, BiConsumer<Refusal, Object> sendError, Executor loop, Unsent unsent, long fullAtBytes) {
        this.socket = socket;
        this.sendError = sendError;
        this.loop = loop;
        this.unsent = unsent;
        this.fullAtBytes = fullAtBytes;
    }

    @Override
    public byte[] head(String sub, BusPath bus) {
        byte[] head = Json.frame("message", new Head(sub, bus.text()));
        head[head.length - 1] = ',';
        return head;
    }

    @Override
    public boolean isFull() {
        long held = stagedBytes + unwrittenBytes.get();
        return held >= fullAtBytes || !unsent.allowsMore(held);
    }

    @Override
    public boolean message(byte[] head, byte[] tail) {
        if (LargeMessages.isLarge(tail)) {
            if (!unsent.large().take(List.of(tail))) {
                return false;
            }
            stagedLarge.add(tail);
        }
        staged.add(head);
        staged.add(tail);
        stagedBytes += head.length + tail.length;
        unsent.add(head.length + tail.length);
        return true;
    }

    @Override
    public void gap(String sub, Cursor cursor) {
        message(Json.frame("gap", new Gap(sub, cursor.toString())), NO_TAIL);
    }

    @Override
    public void cursor(String sub, Cursor cursor) {
        // A busy router sends very many, and a socket's quiet subscriptions get the same one.
        if (!cursor.equals(lastCursor)) {
            lastCursor = cursor;
            cursorTail = (",\"cursor\":\"" + cursor + "\"}").getBytes(UTF_8);
        }
        message(("{\"type\":\"cursor\",\"sub\":" + JsonStrings.quote(sub)).getBytes(UTF_8), cursorTail);
    }

    @Override
    public void ended(String sub, Refusal why) {
        flush();
        sendError.accept(why, Map.of("sub", sub));
    }

    @Override
    public void stale() {
        socket.send(Json.frame("stale", Map.of()));
    }

    @Override
    public void flush() {
        if (staged.isEmpty()) {
            return;
        }
        long bytes = stagedBytes;
        unwrittenBytes.addAndGet(bytes);
        socket.sendEach(staged.toArray(byte[][]::new), 2);
        List<byte[]> large = List.copyOf(stagedLarge);
        stagedLarge.clear();
        socket.whenWritten(written -> {
            unwrittenBytes.addAndGet(-bytes);
            unsent.remove(bytes);
            if (!large.isEmpty()) {
                loop.execute(() -> unsent.large().release(large));
            }
        });
        staged = new ArrayList<>();
        stagedBytes = 0;
    }

    @Override
    public void whenDrained(Runnable resume) {
        socket.whenWritten(written -> {
            if (written) {
                loop.execute(resume);
            }
        });
    }

    @Override
    public void overtaken() {
        flush();
        socket.close(CloseReason.SLOW_CONSUMER);
    }
}
