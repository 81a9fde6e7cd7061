package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Replies;
import dev.shardwire.wire.callback.ListenerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.WireSocket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A client's subscriptions, responders and workers, made again on each new socket. A subscription whose listener is far
 * behind leaves the router for a while, since not reading the socket would hold up the answers too. So does any of them
 * whose partition is away. On the client's event loop.
 */
final class Subscriptions {
    private static final int RETRY_MILLIS = 500;

    private final ReconnectingSocket socket;
    private final PartitionOutage outage;
    private final ListenerQueue listeners;
    private final Replies replies;
    private final Map<String, Receiver> byLabel = new LinkedHashMap<>();
    private final Set<Receiver> paused = new LinkedHashSet<>();

    /** For each partition that is away, those that it refused on this socket. */
    private final Map<Integer, Set<Receiver>> refusedIn = new HashMap<>();

    private long lastLabel;
    private boolean resumeDue;

    Subscriptions(ReconnectingSocket socket, PartitionOutage outage, ListenerQueue listeners, Replies replies) {
        this.socket = socket;
        this.outage = outage;
        this.listeners = listeners;
        this.replies = replies;
    }

    /** Under a new label, so that frames still on their way from before a pause are ignored. */
    void add(Receiver receiver) {
        receiver.relabel(Long.toString(++lastLabel, Character.MAX_RADIX));
        byLabel.put(receiver.label(), receiver);
        if (socket.socket() != null) {
            request(receiver);
        }
    }

    void remove(Receiver receiver) {
        unsubscribe(receiver);
        paused.remove(receiver);
        refusedIn.values().forEach(refused -> refused.remove(receiver));
        receiver.onRemoved();
    }

    void onOpen() {
        refusedIn.clear();
        List.copyOf(byLabel.values()).forEach(this::request);
    }

    void onSocketClosed() {
        List.copyOf(byLabel.values()).forEach(Receiver::onInterrupted);
    }

    /** Those that were accepted before stay, and resume once the client is let in again. */
    void onClientRefused(Refusal why) {
        byLabel.values().stream()
                .filter(receiver -> !receiver.wasAccepted())
                .toList()
                .forEach(receiver -> end(receiver, why));
    }

    void onFrame(String label, Frame frame) {
        Receiver receiver = byLabel.get(label);
        if (receiver == null) {
            if (frame.type().equals("request")) {
                replies.decline(frame);
            }
        } else if (frame.type().equals("error")) {
            onEnded(receiver, frame.toRefusal());
        } else if (frame.type().equals("stale")) {
            receiver.whenFreeToLeave().thenRun(() -> renew(label));
        } else if (listeners.isBehind() && receiver.mustPauseAt(frame)) {
            pause(receiver);
        } else {
            receiver.onFrame(frame);
        }
    }

    void onRun(Frame head, Run run) {
        if (byLabel.get(Message.text(head, "sub")) instanceof Subscription subscription) {
            if (listeners.isBehind() && subscription.mustPauseAt(head)) {
                pause(subscription);
            } else {
                subscription.onRun(head, run);
            }
        }
    }

    /** The router has lost Redis, and another may not have. */
    void onStale() {
        WireSocket stale = socket.socket();
        CompletableFuture.allOf(
                        byLabel.values().stream().map(Receiver::whenFreeToLeave).toArray(CompletableFuture[]::new))
                .thenRun(() -> {
                    if (Objects.equals(stale, socket.socket())) {
                        socket.reconnect();
                    }
                });
    }

    /** They would be lost with the socket. */
    boolean holdJobs() {
        return byLabel.values().stream().anyMatch(receiver -> receiver instanceof Worker worker && worker.holdsJobs());
    }

    void close() {
        List.copyOf(paused).forEach(this::remove);
        refusedIn.clear();
        List.copyOf(byLabel.values()).forEach(Receiver::onClientClosing);
    }

    /** As {@link #remove}, without a word to the router, whose socket is about to close. */
    void forget(Receiver receiver) {
        byLabel.remove(receiver.label());
        receiver.onRemoved();
    }

    /** Ends one that the router still has. */
    void giveUp(Receiver receiver, Refusal why) {
        unsubscribe(receiver);
        receiver.onRefused(why);
    }

    private void onEnded(Receiver receiver, Refusal why) {
        if (why.isUnavailable()) {
            renew(receiver.label());
        } else {
            end(receiver, why);
        }
    }

    /** Only by asking does the client learn how long the partition stays away. */
    private void renew(String label) {
        Receiver receiver = byLabel.get(label);
        if (receiver == null) {
            return;
        }
        unsubscribe(receiver);
        // A worker that was closing has left by now.
        if (!receiver.isRemoved()) {
            add(receiver);
        }
    }

    private void pause(Receiver receiver) {
        unsubscribe(receiver);
        paused.add(receiver);
        if (!resumeDue) {
            resumeDue = true;
            listeners.whenCaughtUp(this::resume);
        }
    }

    private void resume() {
        resumeDue = false;
        List<Receiver> resuming = List.copyOf(paused);
        paused.clear();
        resuming.forEach(this::add);
    }

    private void unsubscribe(Receiver receiver) {
        if (byLabel.remove(receiver.label()) != null) {
            socket.request(Json.frame("unsubscribe", Map.of("sub", receiver.label())));
            receiver.onInterrupted();
        }
    }

    private void request(Receiver receiver) {
        request(receiver, () -> {});
    }

    /** @param onServed runs on any answer but a 503 */
    private void request(Receiver receiver, Runnable onServed) {
        if (receiver.equals(byLabel.get(receiver.label()))) {
            socket.request(new Request(receiver, onServed), receiver.request());
        }
    }

    private void awaitPartition(int partition, Receiver receiver) {
        if (!refusedIn.containsKey(partition)) {
            later(() -> probe(partition));
        }
        refusedIn.computeIfAbsent(partition, first -> new LinkedHashSet<>()).add(receiver);
        receiver.onPartitionAway();
    }

    /** They take turns to ask for all, since thousands of refusals would hold up the socket's other requests. */
    private void probe(int partition) {
        Set<Receiver> refused = refusedIn.getOrDefault(partition, Set.of());
        if (refused.isEmpty()) {
            refusedIn.remove(partition);
            return;
        }
        later(() -> probe(partition));
        Receiver first = refused.iterator().next();
        refused.remove(first);
        request(first, () -> {
            List<Receiver> others = List.copyOf(refused);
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

    private void end(Receiver receiver, Refusal why) {
        if (byLabel.remove(receiver.label()) != null) {
            receiver.onInterrupted();
            receiver.onRefused(why);
        }
    }

    private final class Request implements ReconnectingSocket.Answer {
        private final Receiver receiver;
        private final String label;
        private final Runnable onServed;

        Request(Receiver receiver, Runnable onServed) {
            this.receiver = receiver;
            this.onServed = onServed;
            label = receiver.label();
        }

        @Override
        public void ok(Frame ok) {
            if (byLabel.containsKey(label)) {
                receiver.onAccepted(ok);
            }
            onServed.run();
        }

        @Override
        public void error(Frame error) {
            int partition = PartitionOutage.partitionOf(error, Subscriptions.this::holdJobs);
            if (partition == PartitionOutage.NO_PARTITION) {
                refused(error.toRefusal());
            } else if (byLabel.containsKey(label)) {
                awaitPartition(partition, receiver);
                outage.onRefusal(System.nanoTime());
            }
        }

        @Override
        public void refused(Refusal why) {
            if (why.isUnavailable()) {
                socket.reconnect();
                return;
            }
            if (why.status() == 429 && receiver.wasAccepted()) {
                // A router may be full for a moment when another's clients move to it.
                later(() -> request(receiver));
            } else if (byLabel.containsKey(label)) {
                end(receiver, why);
            }
            onServed.run();
        }
    }
}
