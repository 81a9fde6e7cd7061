package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.relay.Target;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A publish with {@code transient: true}. */
record TransientPublish(Publish publish, @Nullable String replaces) {
    private static final List<String> ONLY_IF_STORED = List.of("key", "seq", "settled", "settledIn", "stream");

    /** Null if the frame is an ordinary publish. */
    static @Nullable TransientPublish of(Publish publish, Frame frame, Limits limits) {
        String replaces = frame.text("replaces");
        if (!frame.flag("transient")) {
            if (replaces != null) {
                throw Refusal.badRequest("'replaces' needs 'transient': true.");
            }
            return null;
        }
        if (publish.retain() > 0 || publish.size() > 0) {
            throw storedOnly(publish.retain() > 0 ? "retain" : "size");
        }
        for (String field : ONLY_IF_STORED) {
            if (frame.has(field)) {
                throw storedOnly(field);
            }
        }
        return new TransientPublish(publish, replaces == null ? null : limits.name("replaces", replaces));
    }

    private static Refusal storedOnly(String field) {
        return Refusal.badRequest("A 'transient' message is stored nowhere, so leave out '" + field + "'.");
    }

    /**
     * @param publisher within which slots are replaced
     * @param done runs once the message has left this router's hands
     */
    void send(Target target, String subject, String publisher, Runnable done) {
        var attributes = new Attributes(subject, publish.headers(), 0, Attributes.Kind.PUBLISHED);
        var slot = replaces == null ? null : new TransientMessage.Slot(publisher, replaces);
        target.relay().publish(target, new TransientMessage(target.envelope(), attributes, slot, publish.data()), done);
    }
}
