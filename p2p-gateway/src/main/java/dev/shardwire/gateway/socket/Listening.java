package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The prefixes under which an object socket takes messages, and those under which it takes calls. */
record Listening(Handlers objects, Handlers requests) {
    enum Only {
        OBJECTS,
        REQUESTS
    }

    Listening(int maxPrefixes) {
        this(new Handlers(maxPrefixes), new Handlers(maxPrefixes));
    }

    /** Carries out {@code listen} or {@code unlisten}. */
    void change(Request request, Limits limits) {
        Frame frame = request.frame();
        frame.allowOnly(List.of("prefix", "only"));
        String prefix = limits.name("prefix", frame.text("prefix"));
        Only only = frame.has("only") ? frame.get("only", Only.class, Only.OBJECTS) : null;
        if (request.type().equals("listen")) {
            listen(prefix, only);
        } else {
            of(only).forEach(handlers -> handlers.unlisten(prefix));
        }
        request.ok();
    }

    void listen(String prefix, @Nullable Only only) {
        of(only).forEach(handlers -> handlers.requireRoomFor(prefix));
        of(only).forEach(handlers -> handlers.listen(prefix));
    }

    private List<Handlers> of(@Nullable Only only) {
        return only == null ? List.of(objects, requests) : List.of(only == Only.OBJECTS ? objects : requests);
    }
}
