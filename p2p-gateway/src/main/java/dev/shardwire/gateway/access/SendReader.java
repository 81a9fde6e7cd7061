package dev.shardwire.gateway.access;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads the fields of a send or a call, which are the same in a POST, on an object socket and on a link. */
@Component
public record SendReader(Limits limits, PeerAccess access) {
    public static final List<String> FIELDS =
            List.of("target", "prefix", "data", "priority", "interface", "key", "transient", "replaces");

    private static final List<String> CALL_FIELDS = List.of("target", "prefix", "data", "timeoutMs");
    private static final List<String> SOCKET_CALL_FIELDS =
            Stream.concat(CALL_FIELDS.stream(), Stream.of("deadlineMs")).toList();

    private static final List<String> SOCKET_FIELDS =
            Stream.concat(FIELDS.stream(), Stream.of("seq", "after")).toList();

    public SendRequest read(Caller caller, String sender, Frame frame) {
        frame.allowOnly(FIELDS);
        return read(caller, sender, frame, null);
    }

    /** @param session what {@link Sequence#sessionOf} made of the socket's; null if it named none */
    public SendRequest readFromSocket(Caller caller, String sender, @Nullable String session, Frame frame) {
        frame.allowOnly(SOCKET_FIELDS);
        if (!frame.has("seq") && !frame.has("after")) {
            return read(caller, sender, frame, null);
        }
        if (!frame.has("seq")) {
            throw Refusal.missing("seq");
        }
        if (session == null) {
            throw Refusal.badRequest("'seq' counts within a session. Connect with ?session= and a random name.");
        }
        return read(caller, sender, frame, new Sequence(session, frame.integer("seq", 0), frame.integer("after", 0)));
    }

    /** @param last the frame that completed the message */
    public Envelope readFromPackets(Caller caller, String sender, PacketFrame last) {
        String target = access.target(last.peer());
        return new Envelope(sender, target, last.priority(), Interface.NETWORK, null, null, access.rightsOf(caller));
    }

    /** @param isOnSocket only a socket can follow one gateway's clock, and so give a {@code deadlineMs} */
    public SendRequest readCall(Caller caller, String sender, Frame frame, boolean isOnSocket) {
        frame.allowOnly(isOnSocket ? SOCKET_CALL_FIELDS : CALL_FIELDS);
        return read(caller, sender, frame, null);
    }

    private SendRequest read(Caller caller, String sender, Frame frame, @Nullable Sequence sequence) {
        Interface via = frame.get("interface", Interface.class, Interface.NETWORK);
        boolean needsTarget = via == Interface.NETWORK || frame.has("target");
        String target = needsTarget ? access.target(frame.text("target")) : sender;
        String prefix = Structure.prefixOf(frame.text("prefix"), limits);
        RawJson data = frame.raw("data");
        if (data == null) {
            throw Refusal.missing("data");
        }
        Priority priority = frame.get("priority", Priority.class, Priority.BULK);
        String key = frame.has("key") ? limits.name("key", frame.text("key")) : null;
        String addressee = via == Interface.RELAY ? sender : target;
        var envelope = new Envelope(sender, addressee, priority, via, key, sequence, access.rightsOf(caller));
        String replaces = frame.has("replaces") ? limits.name("replaces", frame.text("replaces")) : null;
        boolean isTransient = frame.flag("transient");
        if (isTransient) {
            requireUnstored(envelope);
        } else if (replaces != null) {
            throw Refusal.badRequest("'replaces' needs 'transient': true.");
        }
        return new SendRequest(envelope, new Structure(prefix, data), isTransient, replaces);
    }

    private static void requireUnstored(Envelope envelope) {
        if (envelope.mayBeRepeated()) {
            throw Refusal.badRequest("A 'transient' message is stored nowhere, so leave out '"
                    + (envelope.key() != null ? "key" : "seq") + "'.");
        }
        if (envelope.via() == Interface.PRINT) {
            throw Refusal.badRequest(
                    "A 'transient' message cannot go to the 'interface' print. Leave one of them out.");
        }
    }
}
