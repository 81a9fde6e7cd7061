package dev.shardwire.bus.api;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.relay.Call;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.WireSocket;
import java.util.concurrent.Executor;

/** Writes the requests and the replies that one socket gets, for as long as it has room for them. On the state loop. */
final class CallFrames {
    private static final byte[] DATA = "{\"data\":".getBytes(UTF_8);
    private static final byte[] CLOSING = {'}'};

    private final WireSocket socket;
    private final Executor loop;
    private final ReaderMemory memory;
    private final long fullAtBytes;
    private boolean isRunOpen;

    CallFrames(WireSocket socket, Executor loop, ReaderMemory memory, long fullAtBytes) {
        this.socket = socket;
        this.loop = loop;
        this.memory = memory;
        this.fullAtBytes = fullAtBytes;
    }

    /** The reply's fields, as the caller's {@code ok} or the body of its 200 has them. */
    static byte[] fieldsOf(Outcome reply) {
        return reply.headers().isEmpty()
                ? Json.closed(DATA, reply.json())
                : Json.closed(DATA, reply.json(), (",\"headers\":" + reply.headers()).getBytes(UTF_8));
    }

    /** False if the socket has no room for it, or has closed. */
    boolean sendRequest(String sub, String id, Call call) {
        byte[] head = ("{\"type\":\"request\",\"sub\":" + quote(sub) + ",\"id\":\"" + id + "\",\"topic\":"
                        + quote(call.topic()) + ",\"sender\":" + quote(call.sender())
                        + JsonEncoder.fieldsOf(call.attributes())
                        + ",\"expiresInMs\":" + Math.max(0, call.deadlineMs() - ServiceClock.nowMs())
                        + ",\"deadlineMs\":" + call.deadlineMs() + ",\"data\":")
                .getBytes(UTF_8);
        return takeRoom(head.length, call.data()) && socket.send(head, call.data(), CLOSING);
    }

    /** False if the socket has no room for it. */
    boolean sendReply(Request request, Outcome reply) {
        boolean hasRoom = takeRoom(reply.headers().length(), reply.json());
        if (hasRoom) {
            request.ok(fieldsOf(reply));
        }
        return hasRoom;
    }

    private boolean takeRoom(int otherBytes, byte[] data) {
        if (memory.heldBytes() >= fullAtBytes || !memory.take(otherBytes, data)) {
            return false;
        }
        if (!isRunOpen) {
            isRunOpen = true;
            loop.execute(() -> {
                isRunOpen = false;
                Runnable release = memory.endRun();
                socket.whenWritten(written -> release.run());
            });
        }
        return true;
    }
}
