package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** A socket of JSON values, for which the gateway runs all four layers. */
final class ObjectSession extends PeerSession {
    static final CloseReason PEER_REMOVED = new CloseReason(4005, "peer-removed");

    @Component
    record Factory(
            Parts parts, InboxStream.Factory inboxes, SocketCalls.Factory calls, SendReader reader, Limits limits) {
        ObjectSession of(ConnectedPeer peer, Listening listening, InboxCursor after) {
            return new ObjectSession(this, peer, listening, inboxes.of(peer, after));
        }
    }

    private final InboxStream inbox;
    private final Listening listening;
    private final SocketCalls calls;
    private final SendReader reader;
    private final Limits limits;

    /** What the numbers of its sends count within; null if the client named no session. */
    private final @Nullable String session;

    private ObjectSession(Factory factory, ConnectedPeer peer, Listening listening, InboxStream inbox) {
        super(factory.parts, "object", peer, new Encoding.AsObject(listening.objects(), inbox));
        this.inbox = inbox;
        this.listening = listening;
        calls = new SocketCalls(factory.calls, this, listening.requests());
        reader = factory.reader;
        limits = factory.limits;
        String named = peer.login().session();
        session = named.isEmpty() ? null : Sequence.sessionOf(peer.id(), named);
    }

    @Override
    CompletableFuture<?> prepare(boolean hosted) {
        if (!hosted) {
            return super.prepare(false);
        }
        return receiver.ignored.isAwaited()
                ? CompletableFuture.allOf(inbox.anchor(), receiver.ignored.reload())
                : inbox.anchor();
    }

    @Override
    @Nullable
    String inboxCursor() {
        return inbox.cursor();
    }

    @Override
    void onOwnRequest(Request request) {
        switch (request.type()) {
            case "send" -> takeIn(request, this::send);
            case "request" -> takeIn(request, calls::request);
            case "reply" -> takeIn(request, calls::reply);
            case "listen", "unlisten" -> listening.change(request, limits);
            case "ack" -> acknowledge(request);
            default ->
                throw request.unknownType(
                        "send", "request", "reply", "listen", "unlisten", "ack", "join", "leave", "ignore", "watch");
        }
    }

    @Override
    public CompletableFuture<RawJson> call(String caller, Structure structure, long deadlineMs) {
        requireOpen();
        return calls.hand(caller, structure, deadlineMs);
    }

    @Override
    void onHostingChanged(boolean hosted) {
        if (hosted) {
            inbox.start();
            receiver.ignored.reload();
        } else if (inbox.isStarted()) {
            peer.socket().close(PEER_REMOVED);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        inbox.stop();
        calls.close();
        super.onClose(reason);
    }

    private void acknowledge(Request request) {
        request.frame().allowOnly(List.of("upTo", "prefix"));
        String prefix = Handlers.filterOf(request.frame().text("prefix"), limits);
        request.answerWhenDone(inbox.acknowledge(request.frame().text("upTo"), prefix));
    }

    private void takeIn(Request request, Consumer<Request> handler) {
        sender.takeIn(request.frame().sizeBytes());
        handler.accept(request);
    }

    private void send(Request frame) {
        SendRequest request = reader.readFromSocket(frame.caller(), peer.id(), session, frame.frame());
        if (request.envelope().isForGroup()) {
            groups.whenAllowed(
                    request.envelope(),
                    GroupAccess.Use.SEND,
                    rights -> sender.sendObject(frame, request.with(rights)),
                    frame::fail);
        } else {
            sender.sendObject(frame, request);
        }
    }
}
