package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.delivery.Arrival;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.redis.InboxCursor;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A socket of JSON values, for which the gateway runs all four layers. */
final class ObjectSession extends PeerSession {
    static final CloseReason PEER_REMOVED = new CloseReason(4005, "peer-removed");

    private final Handlers handlers;
    private InboxCursor after;
    private final SocketSends sends;
    private final StoredIgnoreList storedIgnoreList;
    private @Nullable InboxStream inbox;

    ObjectSession(
            SessionParts parts, ClientSocket client, Pace pace, Login login, Handlers handlers, InboxCursor after) {
        super(parts, client, after.peer(), pace, login);
        this.handlers = handlers;
        this.after = after;
        sends = new SocketSends(parts, this);
        storedIgnoreList =
                new StoredIgnoreList(() -> parts.hosted().describe(peer()), this::setIgnored, this::retryLater);
    }

    @Override
    String kind() {
        return "object";
    }

    @Override
    CompletableFuture<?> prepare() {
        return parts.hosted().contains(peer()) && after.isFresh()
                ? parts.inboxes().anchor(after).thenAccept(anchored -> after = anchored)
                : super.prepare();
    }

    @Override
    @Nullable
    String inboxCursor() {
        return parts.hosted().contains(peer()) && !after.isFresh() ? after.text() : null;
    }

    @Override
    void begin() {
        super.begin();
        if (inbox == null && !after.isFresh()) {
            // The inbox that this peer meant to resume is gone.
            socket().send(Json.frame("gap", Map.of()));
        }
    }

    @Override
    public void onRequest(Request request) {
        switch (request.type()) {
            case "send" -> {
                takeIn(request.frame().sizeBytes());
                sends.accept(request);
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
            case "join" -> join(request);
            case "leave" -> leave(request);
            case "ignore" -> ignore(request);
            default -> throw request.unknownType("send", "listen", "unlisten", "ack", "join", "leave", "ignore");
        }
    }

    @Override
    List<byte[]> encode(Parcel parcel) {
        Structure structure = parcel.contents().structure();
        if (!handlers.handle(structure.prefix())) {
            throw Outcome.noHandler(peer(), structure.prefix()).refusal();
        }
        return Arrival.frame(parcel.id(), parcel.envelope().sender(), structure, null);
    }

    @Override
    List<byte[]> encode(GroupMessage message) {
        return inbox != null || handlers.handle(message.structure().prefix()) ? message.objectFrame() : List.of();
    }

    @Override
    boolean write(List<byte[]> encoded) {
        return socket().send(encoded.toArray(new byte[encoded.size()][]));
    }

    @Override
    void onHostingChanged() {
        if (!parts.hosted().contains(peer())) {
            if (inbox != null) {
                socket().close(PEER_REMOVED);
            }
            return;
        }
        if (inbox == null) {
            inbox = new InboxStream(parts, socket(), after);
            inbox.read();
        }
        storedIgnoreList.refresh();
    }

    @Override
    public void onClose(CloseReason reason) {
        if (inbox != null) {
            inbox.stop();
        }
        super.onClose(reason);
    }

    private void retryLater(Runnable retry) {
        if (socket().isOpen()) {
            parts.loop().eventLoop().schedule(retry, 1, SECONDS);
        }
    }

    private void acknowledge(Request request) {
        request.frame().allowOnly(List.of("upTo", "prefix"));
        String upTo = request.frame().text("upTo");
        if (upTo == null || upTo.isEmpty()) {
            throw Refusal.missing("upTo");
        }
        String prefix = Handlers.filterOf(request.frame().text("prefix"), parts.limits());
        answer(request, parts.inboxes().acknowledge(InboxCursor.parse("upTo", upTo, peer(), prefix)));
    }

    private String prefixOf(Request request) {
        request.frame().allowOnly(List.of("prefix"));
        return parts.limits().name("prefix", request.frame().text("prefix"));
    }
}
