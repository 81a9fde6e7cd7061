package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads one sender's publishes, checking an address again only when it differs from the last. */
final class PublishReader {
    static final List<String> FIELDS =
            List.of("bus", "topic", "data", "size", "within", "key", "headers", "retain", "transient", "replaces");

    static final int MAX_RETAIN = 1000;
    private static final List<String> VARY = List.of("ref", "data");
    private static final List<String> VARY_WITH_SEQ = List.of("ref", "data", "seq");
    private static final RawJson TRUE = RawJson.parse("true");

    private final Limits limits;
    private final Supplier<Caller> caller;
    private @Nullable Typed lastTyped;
    private Publish.@Nullable Address lastAddress;

    private record Typed(
            @Nullable String bus,
            @Nullable String within,
            @Nullable String topic) {}

    PublishReader(Limits limits, Supplier<Caller> caller) {
        this.caller = caller;
        this.limits = limits;
    }

    /** How many of two or more frames, from the first on, are publishes that one run could stand for. */
    static int runLength(List<Frame> frames) {
        Frame first = frames.get(0);
        if (!frames.get(1).repeats(first, VARY_WITH_SEQ)) {
            // The usual case among mixed frames, which should pay for no more than this.
            return 1;
        }
        if (!first.type().equals("publish") || !first.has("data") || first.has("key") || first.has("stream")) {
            return 1;
        }
        long seq = first.integer("seq", 0);
        List<String> varying = seq > 0 ? VARY_WITH_SEQ : VARY;
        int length = 1;
        while (length < frames.size()
                && frames.get(length).repeats(first, varying)
                && (seq <= 0 || frames.get(length).spells("seq", seq + length))) {
            length++;
        }
        return length;
    }

    Publish read(Frame frame) {
        return read(frame, frame.raw("data"));
    }

    Publish read(Frame frame, @Nullable RawJson data) {
        Publish.Address address = address(new Typed(frame.text("bus"), frame.text("within"), frame.text("topic")));
        if (data == null) {
            throw Refusal.missing("data");
        }
        String key = frame.text("key");
        double size = frame.has("size") ? Fields.size(frame.get("size", Double.class, 0.0)) : 0;
        Publish publish = new Publish(
                address,
                data.bytes(),
                size,
                key == null ? null : limits.name("key", key),
                Headers.read(frame),
                frame.has("retain") ? retain(frame, size) : 0);
        return size == 0 && frame.has("size") ? publish.real() : publish;
    }

    private static int retain(Frame frame, double size) {
        // MQTT's retain is a flag.
        long retain = TRUE.equals(frame.raw("retain")) ? -1 : frame.integer("retain", 0);
        if (retain < 0 || retain > MAX_RETAIN) {
            throw Refusal.badRequest(
                    "'retain' is how many values to keep: 1 for the current one, and up to " + MAX_RETAIN + ".");
        }
        if (retain > 0 && size > 0) {
            throw Refusal.badRequest("A retained value is there at once, so 'retain' cannot go with a 'size'.");
        }
        return (int) retain;
    }

    private Publish.Address address(Typed typed) {
        if (lastAddress == null || !typed.equals(lastTyped)) {
            lastAddress = new Publish.Address(
                    Fields.bus("bus", typed.bus, limits),
                    typed.within == null ? null : Fields.bus("within", typed.within, limits),
                    topic(typed.topic));
            lastTyped = typed;
        }
        return lastAddress;
    }

    private String topic(@Nullable String typed) {
        String topic = Topics.topic(Fields.required("topic", typed), limits);
        if (topic.equals(Topics.REQUEST) && !caller.get().has(Scopes.SERVICE)) {
            throw Refusal.forbidden("Only a gateway may send on " + topic
                    + ", since its responders trust the 'sender'. Choose another topic.");
        }
        return topic;
    }
}
