package dev.shardwire.bus.client;

import dev.shardwire.wire.callback.HandlerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.util.Map;
import java.util.Objects;

/** Answers the calls of one pattern on one bus. It never starts one whose caller may have stopped waiting. */
public final class Responder extends Receiver {
    private final String pattern;
    private final RequestHandler handler;
    private final HandlerQueue calls;

    private record Serve(String sub, String bus, String pattern) {}

    Responder(Context context, String bus, String pattern, int concurrency, RequestHandler handler) {
        super(context, bus, handler);
        this.pattern = pattern;
        this.handler = handler;
        calls = recipient.newHandlerQueue(concurrency);
    }

    /** No further call starts, and the callers of those that wait are told. Those that are running still reply. */
    @Override
    public void close() {
        recipient.close();
        context.callbacks().onLoop(this::leave);
    }

    @Override
    byte[] request() {
        // The clock must be known by the time of the first call.
        context.socket().clock();
        return Json.frame("serve", new Serve(label(), bus(), pattern));
    }

    @Override
    void onFrame(Frame frame) {
        if (!frame.type().equals("request")) {
            return;
        }
        // Copied out now: a frame that waited would keep its whole batch in memory.
        String topic = Message.text(frame, "topic");
        String sender = Message.text(frame, "sender");
        String subject = frame.text("subject");
        Map<String, String> headers = Headers.of(frame);
        RawJson data = Objects.requireNonNull(frame.raw("data"), "data");
        context.replies()
                .onRequest(
                        frame,
                        calls,
                        expiresIn -> handler.handle(new Request(topic, sender, subject, headers, data, expiresIn)));
    }

    @Override
    void onInterrupted() {
        calls.skipUnwanted();
    }

    @Override
    void onClientClosing() {
        leave();
    }

    private void leave() {
        context.owner().remove(this);
        calls.skipUnwanted();
    }
}
