package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.call.Replies;
import dev.shardwire.wire.callback.HandlerQueue;
import dev.shardwire.wire.callback.ListenerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Hands each call that a peer gets to one handler. On the client's loop. */
final class Responders {
    record Responder(PeerRequestHandler handler, HandlerQueue calls) {}

    private final Prefixes<Responder> prefixes;
    private final ListenerQueue listeners;
    private final ReconnectingSocket socket;
    private final Replies replies;
    private final Predicate<String> isIgnored;

    /** A handshake names its prefixes before any ping, so a call can come before its deadline can be read. */
    private final List<Frame> awaitingClock = new ArrayList<>();

    Responders(
            Prefixes<Responder> prefixes,
            ListenerQueue listeners,
            ReconnectingSocket socket,
            Replies replies,
            Predicate<String> isIgnored) {
        this.prefixes = prefixes;
        this.listeners = listeners;
        this.socket = socket;
        this.replies = replies;
        this.isIgnored = isIgnored;
    }

    /** On any thread. */
    Listening serve(String prefix, int concurrency, PeerRequestHandler handler) {
        ListenerQueue.Recipient recipient = listeners.newRecipient();
        HandlerQueue calls = recipient.newHandlerQueue(concurrency);
        return prefixes.add(prefix, new Responder(handler, calls), this::followClock, () -> {
            recipient.close();
            calls.skipUnwanted();
        });
    }

    /** Ahead of the first call, which would otherwise wait for a ping. */
    void followClock() {
        if (socket.socket() != null && !prefixes.all().isEmpty()) {
            socket.clock();
        }
    }

    void onRequest(Frame request) {
        ServiceClock clock = socket.clock();
        if (clock.isKnown()) {
            hand(request);
            return;
        }
        awaitingClock.add(request);
        if (awaitingClock.size() == 1) {
            clock.whenKnownOrStopped(() -> {
                List<Frame> requests = List.copyOf(awaitingClock);
                awaitingClock.clear();
                if (!clock.isStopped()) {
                    requests.forEach(this::hand);
                }
            });
        }
    }

    /** Ends the waiting calls of a socket or a client that has closed. */
    void skipUnwanted() {
        prefixes.all().forEach(entry -> entry.handler().calls.skipUnwanted());
    }

    private void hand(Frame request) {
        String sender = requireNonNull(request.text("sender"), "sender");
        String prefix = requireNonNull(request.text("prefix"), "prefix");
        RawJson data = requireNonNullElse(request.raw("data"), RawJson.NULL);
        List<Prefixes.Entry<Responder>> covering = prefixes.covering(prefix);
        if (covering.isEmpty() || isIgnored.test(sender)) {
            replies.decline(request);
            return;
        }
        Responder first = covering.get(0).handler();
        replies.onRequest(
                request,
                first.calls,
                expiresIn -> first.handler.handle(new PeerRequest(sender, prefix, data, expiresIn)));
    }
}
