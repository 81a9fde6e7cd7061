package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.socket.CloseReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** A socket of JSON values, for which the gateway runs all four layers. */
final class ObjectSession extends PeerSession {
    static final CloseReason PEER_REMOVED = new CloseReason(4005, "peer-removed");

    @Component
    record Factory(
            SocketSender.Factory senders,
            SocketReceiver.Factory receivers,
            InboxStream.Factory inboxes,
            SendReader reader,
            Limits limits) {
        ObjectSession of(ConnectedPeer peer, Handlers handlers, InboxCursor after) {
            return new ObjectSession(this, peer, handlers, inboxes.of(peer, after));
        }
    }

    private final InboxStream inbox;
    private final Handlers handlers;
    private final SendReader reader;
    private final Limits limits;

    /** What the numbers of its sends count within; null if the client named no session. */
    private final @Nullable String session;

    private ObjectSession(Factory factory, ConnectedPeer peer, Handlers handlers, InboxStream inbox) {
        super(
                "object",
                peer,
                factory.senders.of(peer),
                factory.receivers.of(peer, new Encoding.AsObject(handlers, inbox)));
        this.inbox = inbox;
        this.handlers = handlers;
        reader = factory.reader;
        limits = factory.limits;
        String named = peer.login().session();
        session = named.isEmpty() ? null : Sequence.sessionOf(peer.id(), named);
    }

    @Override
    CompletableFuture<?> prepare(boolean hosted) {
        return hosted ? inbox.anchor() : super.prepare(false);
    }

    @Override
    @Nullable
    String inboxCursor() {
        return inbox.cursor();
    }

    @Override
    public void onRequest(Request request) {
        switch (request.type()) {
            case "send" -> {
                sender.takeIn(request.frame().sizeBytes());
                sender.sendObject(
                        request, reader.readFromSocket(request.caller(), peer.id(), session, request.frame()));
            }
            case "listen" -> {
                handlers.listen(prefixOf(request));
                request.ok();
            }
            case "unlisten" -> {
                handlers.unlisten(prefixOf(request));
                request.ok();
            }
            case "ack" -> acknowledge(request);
            case "join" -> receiver.join(request);
            case "leave" -> receiver.leave(request);
            case "ignore" -> receiver.ignore(request);
            default -> throw request.unknownType("send", "listen", "unlisten", "ack", "join", "leave", "ignore");
        }
    }

    @Override
    void onHostingChanged(boolean hosted) {
        if (hosted) {
            inbox.start();
            receiver.reloadIgnored();
        } else if (inbox.isStarted()) {
            peer.socket().close(PEER_REMOVED);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        inbox.stop();
        super.onClose(reason);
    }

    private void acknowledge(Request request) {
        request.frame().allowOnly(List.of("upTo", "prefix"));
        String prefix = Handlers.filterOf(request.frame().text("prefix"), limits);
        request.answerWhenDone(inbox.acknowledge(request.frame().text("upTo"), prefix));
    }

    private String prefixOf(Request request) {
        request.frame().allowOnly(List.of("prefix"));
        return limits.name("prefix", request.frame().text("prefix"));
    }
}
