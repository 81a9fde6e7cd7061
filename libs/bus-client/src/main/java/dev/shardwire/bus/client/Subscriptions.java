package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.ListenerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.WireSocket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A client's subscriptions, made again from their cursors on each new socket. One whose listener is far behind leaves the
 * router for a while in the same way; not reading the socket would hold up the answers too. So does one whose partition is
 * away. On the client's event loop.
 */
final class Subscriptions {
    private static final int RETRY_MILLIS = 500;

    private final ReconnectingSocket socket;
    private final PartitionOutage outage;
    private final ListenerQueue listeners;
    private final Map<String, Subscription> byLabel = new LinkedHashMap<>();
    private final Set<Subscription> paused = new LinkedHashSet<>();

    /** For each partition that is away, those that it refused on this socket. */
    private final Map<Integer, Set<Subscription>> refusedIn = new HashMap<>();

    private long lastLabel;
    private boolean resumeDue;

    Subscriptions(ReconnectingSocket socket, PartitionOutage outage, ListenerQueue listeners) {
        this.socket = socket;
        this.outage = outage;
        this.listeners = listeners;
    }

    /** Under a new label, so that frames still on their way from before a pause are ignored. */
    void add(Subscription subscription) {
        subscription.relabel(Long.toString(++lastLabel, Character.MAX_RADIX));
        byLabel.put(subscription.label(), subscription);
        if (socket.socket() != null) {
            request(subscription);
        }
    }

    void remove(Subscription subscription) {
        unsubscribe(subscription);
        paused.remove(subscription);
        refusedIn.values().forEach(refused -> refused.remove(subscription));
        subscription.onRemoved();
    }

    void onOpen() {
        refusedIn.clear();
        List.copyOf(byLabel.values()).forEach(this::request);
    }

    /** Those that were accepted before stay, and resume once the client is let in again. */
    void onClientRefused(Refusal why) {
        byLabel.values().stream()
                .filter(subscription -> !subscription.wasAccepted())
                .toList()
                .forEach(subscription -> end(subscription, why));
    }

    void onFrame(String label, Frame frame) {
        Subscription subscription = byLabel.get(label);
        if (subscription == null) {
            return;
        }
        if (frame.type().equals("error")) {
            end(subscription, frame.toRefusal());
        } else if (frame.type().equals("stale")) {
            // Only by asking does the client learn how long the partition stays away.
            unsubscribe(subscription);
            add(subscription);
        } else if (listeners.isBehind() && (listeners.isFull() || subscription.hasBacklog())) {
            pause(subscription);
        } else {
            subscription.onFrame(frame);
        }
    }

    void close() {
        List.copyOf(paused).forEach(this::remove);
        List<Subscription> all = List.copyOf(byLabel.values());
        byLabel.clear();
        refusedIn.clear();
        all.forEach(Subscription::onRemoved);
    }

    private void pause(Subscription subscription) {
        unsubscribe(subscription);
        paused.add(subscription);
        if (!resumeDue) {
            resumeDue = true;
            listeners.whenCaughtUp(this::resume);
        }
    }

    private void resume() {
        resumeDue = false;
        List<Subscription> resuming = List.copyOf(paused);
        paused.clear();
        resuming.forEach(this::add);
    }

    private void unsubscribe(Subscription subscription) {
        if (byLabel.remove(subscription.label()) != null) {
            socket.request(Json.frame("unsubscribe", Map.of("sub", subscription.label())));
        }
    }

    private void request(Subscription subscription) {
        request(subscription, () -> {});
    }

    /** @param onServed runs on any answer but a 503 */
    private void request(Subscription subscription, Runnable onServed) {
        if (subscription.equals(byLabel.get(subscription.label()))) {
            socket.request(new Request(subscription, onServed), subscription.request());
        }
    }

    private void awaitPartition(int partition, Subscription subscription) {
        if (!refusedIn.containsKey(partition)) {
            later(() -> probe(partition));
        }
        refusedIn.computeIfAbsent(partition, first -> new LinkedHashSet<>()).add(subscription);
        subscription.onPartitionAway();
    }

    /** They take turns to ask for all, since thousands of refusals would hold up the socket's other requests. */
    private void probe(int partition) {
        Set<Subscription> refused = refusedIn.getOrDefault(partition, Set.of());
        if (refused.isEmpty()) {
            refusedIn.remove(partition);
            return;
        }
        later(() -> probe(partition));
        Subscription first = refused.iterator().next();
        refused.remove(first);
        request(first, () -> {
            List<Subscription> others = List.copyOf(refused);
            refused.clear();
            others.forEach(this::request);
        });
    }

    /** Only while this socket lasts, as a new one asks again by itself. */
    private void later(Runnable retry) {
        WireSocket refusing = socket.socket();
        if (refusing != null) {
            Runnable onSameSocket = () -> {
                if (refusing.equals(socket.socket())) {
                    retry.run();
                }
            };
            refusing.loop().schedule(onSameSocket, RETRY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void end(Subscription subscription, Refusal why) {
        if (byLabel.remove(subscription.label()) != null) {
            subscription.onRefused(why);
        }
    }

    private final class Request implements ReconnectingSocket.Answer {
        private final Subscription subscription;
        private final String label;
        private final Runnable onServed;

        Request(Subscription subscription, Runnable onServed) {
            this.subscription = subscription;
            this.onServed = onServed;
            label = subscription.label();
        }

        @Override
        public void ok(Frame ok) {
            subscription.onAccepted(ok);
            onServed.run();
        }

        @Override
        public void error(Frame error) {
            int partition = PartitionOutage.partitionOf(error);
            if (partition == PartitionOutage.NO_PARTITION) {
                refused(error.toRefusal());
            } else if (byLabel.containsKey(label)) {
                awaitPartition(partition, subscription);
                outage.onRefusal(System.nanoTime());
            }
        }

        @Override
        public void refused(Refusal why) {
            if (why.isUnavailable()) {
                socket.reconnect();
                return;
            }
            if (why.status() == 429 && subscription.wasAccepted()) {
                // A router may be full for a moment when another's clients move to it.
                later(() -> request(subscription));
            } else if (byLabel.containsKey(label)) {
                end(subscription, why);
            }
            onServed.run();
        }
    }
}
