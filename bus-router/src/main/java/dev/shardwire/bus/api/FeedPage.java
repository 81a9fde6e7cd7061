package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.feed.Feed.Page;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One read of the feed: a subscription that lasts until it has a page to return. */
public final class FeedPage implements Outlet {
    private static final String LABEL = "feed";
    private static final int MAX_BYTES = 1 << 20;
    private static final byte[] OPENING = "{\"messages\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    private final CompletableFuture<Page> result = new CompletableFuture<>();
    /** Never joined, since all the feeds that wait for a message share its bytes. */
    private final List<byte[]> json = new ArrayList<>(List.of(OPENING));

    private final Dispatcher dispatcher;
    private final JsonEncoder encoder;
    private final ReaderMemory memory;
    private final Subscriber subscriber;
    private final int limit;
    private int count;
    private boolean missed;
    private String startFields = "";
    private boolean waiting = true;
    private @Nullable Runnable release;

    /** @param subject of the reader's token */
    public FeedPage(Dispatcher dispatcher, JsonEncoder encoder, @Nullable String subject, Grant grant, int limit) {
        this.dispatcher = dispatcher;
        this.encoder = encoder;
        this.limit = limit;
        memory = dispatcher.memoryFor(subject);
        subscriber = new Subscriber(dispatcher, this, grant);
    }

    /** Completes with what there is, once there is any or after {@link #stopWaiting}. */
    public CompletableFuture<Page> read(String pattern, Bus bus, Start start) {
        subscriber.subscribe(LABEL, pattern, bus, start);
        result.whenComplete((read, failure) -> {
            subscriber.close();
            release = memory.endRun();
        });
        flush();
        return result;
    }

    /** Call it only after {@link #read}. */
    public void stopWaiting() {
        waiting = false;
        if (memory.isWaiting()) {
            refuseForLackOfRoom();
        } else {
            flush();
        }
    }

    /** Call once the page has been written, or is no longer wanted. */
    public void close() {
        if (!result.isDone()) {
            result.completeExceptionally(Refusal.unavailable("The read was given up."));
        }
        if (release != null) {
            release.run();
            release = null;
        }
        json.clear();
    }

    @Override
    public Sink open(String sub, BusPath bus) {
        byte[] head = MessageJson.head(Json.bytes(Map.of("bus", bus.text())));
        return message -> offer(head, message.encodedBy(encoder));
    }

    @Override
    public ReaderMemory memory() {
        return memory;
    }

    @Override
    public Identity identity() {
        return Identity.feed(memory.subject());
    }

    @Override
    public boolean isFull() {
        return count >= limit || memory.heldBytes() >= MAX_BYTES;
    }

    private boolean offer(byte[] head, MessageJson tail) {
        if (!tail.takeRoomIn(memory, head)) {
            return false;
        }
        if (count++ > 0) {
            json.add(COMMA);
        }
        tail.addTo(json, head);
        return true;
    }

    @Override
    public void gap(String sub, Cursor cursor) {
        missed = true;
    }

    @Override
    public void completeSince(long micros, boolean erased) {
        startFields =
                ",\"completeSince\":\"" + Instant.EPOCH.plus(micros, ChronoUnit.MICROS) + "\",\"erased\":" + erased;
    }

    @Override
    public boolean cursor(String sub, Cursor cursor) {
        // The page gets the newest cursor when it is returned.
        return true;
    }

    /** Messages from before the end are returned first; the next read finds the bus gone. */
    @Override
    public void ended(String sub, Refusal why) {
        if (count == 0) {
            result.completeExceptionally(why);
        } else {
            complete(dispatcher.state().head());
        }
    }

    @Override
    public void flush() {
        if (!result.isDone() && (isFull() || (!subscriber.isBehind() && (hasNews() || !waiting)))) {
            complete(subscriber.cursor(LABEL));
        }
    }

    /** A full page has been returned by now. Any other had no room for its next message. */
    @Override
    public void whenDrained(Runnable resume) {
        if (result.isDone()) {
            return;
        }
        if (hasNews()) {
            complete(subscriber.cursor(LABEL));
        } else if (waiting) {
            resume.run();
        } else {
            refuseForLackOfRoom();
        }
    }

    @Override
    public void overtaken() {
        result.completeExceptionally(Refusal.unavailable("The bus keeps moving. Read again."));
    }

    @Override
    public void stalled(Throwable cause) {
        result.completeExceptionally(cause);
    }

    private boolean hasNews() {
        return count > 0 || missed;
    }

    private void refuseForLackOfRoom() {
        result.completeExceptionally(Refusal.unavailable(
                "The next page holds a large message, and too many are still being read. Try again, with 'wait'."));
    }

    private void complete(Cursor cursor) {
        json.add(("],\"cursor\":\"" + cursor + "\",\"missed\":" + missed + startFields + "}").getBytes(UTF_8));
        result.complete(new Page(List.copyOf(json), cursor.toString(), !hasNews()));
    }
}
