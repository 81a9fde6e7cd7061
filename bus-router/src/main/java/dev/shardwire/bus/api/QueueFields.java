package dev.shardwire.bus.api;

import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.worker.Member;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@code subscribe} with {@code queue} asks for. */
record QueueFields(String name, String pattern, Member.Terms terms) {
    private static final List<String> OPTIONS = List.of("ackSeconds", "prefetch", "maxAttempts");
    private static final double MIN_ACK_SECONDS = 0.1;
    private static final int MAX_ACK_SECONDS = 3600;
    private static final int MAX_COUNT = 1000;

    /** Null for a subscription that names no queue. */
    static @Nullable QueueFields read(Request request, String pattern, Grant grant, Limits limits) {
        Frame frame = request.frame();
        if (!frame.has("queue")) {
            if (OPTIONS.stream().anyMatch(frame::has)) {
                throw Refusal.badRequest("'ackSeconds', 'prefetch' and 'maxAttempts' need a 'queue'.");
            }
            return null;
        }
        if (frame.has("after") || frame.get("retained", Boolean.class, false)) {
            throw Refusal.badRequest("A queue keeps its own jobs, so 'queue' cannot go with 'after' or 'retained'.");
        }
        double ackSeconds = frame.get("ackSeconds", Double.class, 30.0);
        if (ackSeconds < MIN_ACK_SECONDS || ackSeconds > MAX_ACK_SECONDS) {
            throw Refusal.badRequest("'ackSeconds' must be from " + MIN_ACK_SECONDS + " to " + MAX_ACK_SECONDS
                    + ". A longer job can 'extend' its time.");
        }
        var terms = new Member.Terms(
                Math.round(ackSeconds * 1000),
                count(frame, "prefetch", 16),
                count(frame, "maxAttempts", 5),
                grant,
                request.caller().subject(),
                "");
        return new QueueFields(limits.name("queue", frame.text("queue")), pattern, terms);
    }

    private static int count(Frame frame, String field, int ifAbsent) {
        long count = frame.integer(field, ifAbsent);
        if (count < 1 || count > MAX_COUNT) {
            throw Refusal.badRequest("'" + field + "' must be from 1 to " + MAX_COUNT + ".");
        }
        return (int) count;
    }
}
