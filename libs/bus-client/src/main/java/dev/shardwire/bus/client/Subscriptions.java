package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.WireSocket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A client's subscriptions, made again from their cursors on each new socket. On the client's event loop. */
final class Subscriptions {
    private static final int RETRY_MILLIS = 500;

    private final ReconnectingSocket socket;
    private final Map<String, Subscription> byLabel = new LinkedHashMap<>();

    Subscriptions(ReconnectingSocket socket) {
        this.socket = socket;
    }

    void add(Subscription subscription) {
        byLabel.put(subscription.label(), subscription);
        if (socket.socket() != null) {
            request(subscription);
        }
    }

    void remove(Subscription subscription) {
        if (byLabel.remove(subscription.label()) != null) {
            socket.send(Json.frame("unsubscribe", Map.of("sub", subscription.label())));
            subscription.onRemoved();
        }
    }

    void onOpen() {
        List.copyOf(byLabel.values()).forEach(this::request);
    }

    void onFrame(String label, Frame frame) {
        Subscription subscription = byLabel.get(label);
        if (subscription == null) {
            return;
        }
        if (frame.type().equals("error")) {
            end(subscription, frame.toRefusal());
        } else {
            subscription.onFrame(frame);
        }
    }

    void close() {
        List<Subscription> all = List.copyOf(byLabel.values());
        byLabel.clear();
        all.forEach(Subscription::onRemoved);
    }

    private void request(Subscription subscription) {
        socket.request(subscription.request()).whenComplete((ok, failure) -> {
            if (failure == null) {
                subscription.onAccepted(ok);
            } else if (failure instanceof Refusal refusal && refusal.status() == 429 && subscription.wasAccepted()) {
                retryLater(subscription);
            } else if (failure instanceof Refusal refusal && !refusal.isUnavailable()) {
                end(subscription, refusal);
            } else {
                socket.reconnect();
            }
        });
    }

    /** A router may be full for a moment when another's clients move to it. A new socket asks again by itself. */
    private void retryLater(Subscription subscription) {
        WireSocket refusing = socket.socket();
        if (refusing != null) {
            Runnable retry = () -> {
                if (refusing.equals(socket.socket()) && byLabel.containsKey(subscription.label())) {
                    request(subscription);
                }
            };
            refusing.loop().schedule(retry, RETRY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void end(Subscription subscription, Refusal why) {
        if (byLabel.remove(subscription.label()) != null) {
            subscription.onRefused(why);
        }
    }
}
