package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.RestCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads and clears the values that were published with {@link Publication#retain}. */
public final class RetainedValues {
    private static final Endpoint RETAINED = new Endpoint("/v1/retained");

    private final RestCalls rest;

    RetainedValues(RestCalls rest) {
        this.rest = rest;
    }

    /** Those that reach a bus and match, oldest first. Past 128 MiB it fails as {@code too-large}. */
    public CompletableFuture<List<Message>> read(String bus, String pattern) {
        return rest.handOver(readOn(RETAINED.with("bus", bus).with("pattern", pattern), new ArrayList<>(), 0));
    }

    /** @param bus the one that they were published on */
    public CompletableFuture<Void> clear(String bus, String topic) {
        return rest.call(RETAINED.with("bus", bus).with("topic", topic).delete());
    }

    /** For gateways only: has a bus keep the last messages of its group, or none. */
    public CompletableFuture<Void> keepGroupHistory(String bus, int count) {
        return rest.call(new Endpoint("/v1/buses").item(bus).item("history").once("PUT", Map.of("history", count)));
    }

    private CompletableFuture<List<Message>> readOn(Endpoint matching, List<Message> values, long bytes) {
        if (bytes > Subscription.MAX_RETAINED_BACKLOG_BYTES) {
            throw Refusal.tooLarge("Too many retained values match. Read them with narrower patterns.");
        }
        String after = values.isEmpty() ? null : values.get(values.size() - 1).id();
        return rest.send(matching.with("after", after).get()).thenCompose(page -> {
            byte[] messages = requireNonNull(page.raw("messages"), "messages").bytes();
            Frames.trusted(messages).list().forEach(value -> values.add(Message.of(value)));
            return page.get("more", Boolean.class, false)
                    ? readOn(matching, values, bytes + messages.length)
                    : CompletableFuture.completedFuture(List.copyOf(values));
        });
    }
}
