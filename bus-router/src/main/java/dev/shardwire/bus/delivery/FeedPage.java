package dev.shardwire.bus.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusPath;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One read of the feed: a subscription that lasts until it has a page to return. */
public final class FeedPage implements Outlet {
    private static final String LABEL = "feed";
    private static final int MAX_BYTES = 1 << 20;
    private static final byte[] OPENING = "{\"messages\":[".getBytes(UTF_8);
    private static final byte[] COMMA = {','};

    private final CompletableFuture<Read> result = new CompletableFuture<>();
    /** Never joined, since all the feeds that wait for a message share its bytes. */
    private final List<byte[]> json = new ArrayList<>(List.of(OPENING));

    private final Subscriber subscriber;
    private final int limit;
    private int count;
    private long bytes;
    private boolean full;
    private boolean subscribed;
    private boolean missed;
    private boolean waiting = true;
    private final Hub hub;
    private List<byte[]> held = List.of();

    /** @param json {@code {messages, cursor, missed}}, in parts */
    public record Read(List<byte[]> json, Cursor cursor, boolean isEmpty) {}

    public FeedPage(Hub hub, Grant grant, int limit) {
        this.hub = hub;
        this.limit = limit;
        subscriber = new Subscriber(hub, this, grant);
    }

    /** Completes with what there is, once there is any or after {@link #stopWaiting}. */
    public CompletableFuture<Read> read(String pattern, Bus bus, Start start) {
        subscriber.subscribe(LABEL, pattern, bus, start);
        subscribed = true;
        result.whenComplete((read, failure) -> subscriber.close());
        flush();
        return result;
    }

    public void stopWaiting() {
        waiting = false;
        flush();
    }

    /** Call once the page has been written, or is no longer wanted. */
    public void close() {
        if (!result.isDone()) {
            result.completeExceptionally(Refusal.unavailable("The read was given up."));
        }
        hub.unsent().remove(bytes);
        bytes = 0;
        hub.unsent().large().release(held);
        held = List.of();
        json.clear();
    }

    @Override
    public byte[] head(String sub, BusPath bus) {
        byte[] head = Json.bytes(Map.of("bus", bus.text()));
        head[head.length - 1] = ',';
        return head;
    }

    @Override
    public boolean isFull() {
        return full;
    }

    /** Room for large messages is sought when the page is complete, so that a read is refused rather than held up. */
    @Override
    public boolean message(byte[] head, byte[] tail) {
        if (count++ > 0) {
            json.add(COMMA);
        }
        json.add(head);
        json.add(tail);
        bytes += head.length + tail.length;
        hub.unsent().add(head.length + tail.length);
        full = count >= limit || bytes >= MAX_BYTES || !hub.unsent().allowsMore(bytes);
        return true;
    }

    @Override
    public void gap(String sub, Cursor cursor) {
        missed = true;
    }

    @Override
    public void cursor(String sub, Cursor cursor) {
        // The page gets the newest cursor when it is returned.
    }

    /** Messages from before the end are returned first; the next read finds the bus gone. */
    @Override
    public void ended(String sub, Refusal why) {
        if (count == 0) {
            result.completeExceptionally(why);
        } else {
            complete(hub.state().head());
        }
    }

    @Override
    public void flush() {
        boolean hasNews = count > 0 || missed;
        if (subscribed && !result.isDone() && (isFull() || (!subscriber.isBehind() && (hasNews || !waiting)))) {
            complete(subscriber.cursor(LABEL));
        }
    }

    @Override
    public void whenDrained(Runnable resume) {
        // A full page has been returned by now.
    }

    @Override
    public void overtaken() {
        result.completeExceptionally(Refusal.unavailable("The bus keeps moving. Read again."));
    }

    @Override
    public void stalled(Throwable cause) {
        result.completeExceptionally(cause);
    }

    private void complete(Cursor cursor) {
        List<byte[]> wanted = json.stream().filter(LargeMessages::isLarge).toList();
        if (!hub.unsent().large().take(wanted)) {
            result.completeExceptionally(Refusal.unavailable(
                    "The next page holds a large message, and too many are still being read. Try again."));
            close();
            return;
        }
        held = wanted;
        json.add(("],\"cursor\":\"" + cursor + "\",\"missed\":" + missed + "}").getBytes(UTF_8));
        result.complete(new Read(List.copyOf(json), cursor, count == 0 && !missed));
    }
}
