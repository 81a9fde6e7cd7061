package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Calls;
import dev.shardwire.wire.call.Replies;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.Endpoint;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.RestCalls;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A peer's connections, one after another: what each handshake says, and which part hears each frame. On the client's loop. */
final class Session implements ReconnectingSocket.Listener {
    static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

    private static final Duration HOSTING_TIMEOUT = Duration.ofSeconds(10);

    record Settings(
            @Nullable String id,
            boolean isHosted,
            @Nullable String throttle,
            PeerListener listener,
            int maxMessageBytes,
            Duration sendTimeout,
            boolean waitOutRefusals) {}

    final ReconnectingSocket socket;
    final Outbox outbox;
    final Calls calls;
    final Messages messages;
    final Responders responders;
    final Groups groups;
    final PeerList ignored;
    final Watch watched;

    volatile @Nullable String id;
    volatile boolean isConnected;

    /** What every call fails with, once the client has stopped. */
    volatile @Nullable RuntimeException endedBy;

    private final Settings settings;
    private final EventLoop loop;
    private final Events events;
    private final Inbox inbox;
    private final RestCalls rest;
    private final List<Prefixes<?>> prefixes;
    private final Unfinished unfinished = new Unfinished();
    private final Login login;
    private final List<CompletableFuture<Void>> awaitingReady = new ArrayList<>();
    private boolean awaitsReady;
    private boolean isStopped;
    private boolean isRefused;
    private String reportedCode = "";

    Session(Callbacks callbacks, ReconnectingSocket.Target gateways, Settings settings) {
        this.settings = settings;
        id = settings.id;
        loop = callbacks.loop();
        socket = new ReconnectingSocket(callbacks, gateways, this);
        events = new Events(callbacks.listeners(), settings.listener, socket::reconnect);
        rest = new RestCalls(callbacks, socket, HOSTING_TIMEOUT, settings.waitOutRefusals);
        outbox = new Outbox(callbacks, socket, unfinished, settings.maxMessageBytes, settings.sendTimeout);
        calls = new Calls(callbacks, socket, unfinished, settings.maxMessageBytes, () -> isConnected, answer -> {});
        groups = new Groups(loop, socket, events);
        ignored = new PeerList("ignore", loop, socket, events, peers -> {}, this::onNoIgnoreList);
        watched = new Watch(loop, socket, events);
        Prefixes<MessageHandler> objects = new Prefixes<>("objects", callbacks, socket, events);
        Prefixes<Responders.Responder> requests = new Prefixes<>("requests", callbacks, socket, events);
        prefixes = List.of(objects, requests);
        login = new Login(settings, prefixes);
        inbox = new Inbox(loop, socket, objects, events, unfinished);
        // A new socket hears from everybody until it has repeated the ignore list.
        messages = new Messages(objects, events, inbox, groups, ignored::contains);
        Replies replies = new Replies(callbacks, socket, unfinished, settings.maxMessageBytes);
        responders = new Responders(requests, callbacks.listeners(), socket, replies, ignored::contains);
    }

    void whenReady(CompletableFuture<Void> ready) {
        if (isConnected) {
            ready.complete(null);
        } else {
            awaitingReady.add(ready);
        }
    }

    /** Each call gets the answer to a new attempt, since the token may have been put right. */
    void dialSoonIfRefused() {
        if (isRefused) {
            socket.dialSoon();
        }
    }

    /** Gives what is under way a moment, and then closes the socket. */
    CompletableFuture<Void> close() {
        Refusal closed = Refusal.unavailable("The client was closed.");
        refuseNew(new IllegalStateException("The peer client is closed."), closed);
        return unfinished
                .whenNone()
                .completeOnTimeout(null, isStopped ? 0 : CLOSE_PATIENCE.toMillis(), MILLISECONDS)
                .thenComposeAsync(answered -> stop(closed), loop);
    }

    @Override
    public String pathFrom(String targetsPath) {
        return login.nextPath(targetsPath, inbox.cursor(), !ignored.request.isEmpty(), groups.firstJoins());
    }

    @Override
    public void onOpen() {
        awaitsReady = true;
        responders.followClock();
    }

    @Override
    public void onFrame(Frame frame) {
        // A socket that only asks for an inbox is left again, which would show as a gap in each group.
        if (isStopped || (!isConnected && (frame.has("group") || frame.type().equals("joined-end")))) {
            return;
        }
        switch (frame.type()) {
            case "object" -> messages.onObject(frame);
            case "request" -> responders.onRequest(frame);
            case "ready" -> onReady(frame);
            case "joined-end" -> groups.onJoinedEnd();
            default -> onNews(frame);
        }
    }

    @Override
    public boolean onError(Frame error) {
        Refusal why = error.toRefusal();
        if (error.has("group")) {
            groups.onFrame(error);
        } else if (why.code().equals(CloseReason.KICKED.reason()) || why.code().equals(CloseReason.BANNED.reason())) {
            Removal removal = error.read(Removal.class);
            end(why, listener -> listener.onRemoved(removal));
        } else if (awaitsReady) {
            // The gateway cannot make this socket ready, and closes it.
            outbox.onOutage(why);
            if (!why.isUnavailable()) {
                report(why);
            }
        } else {
            return false;
        }
        return true;
    }

    @Override
    public void onClose(CloseReason reason) {
        onUnusable();
        if (reason.code() == CloseReason.SUPERSEDED.code()) {
            // Coming back would throw the newer connection out in turn, for ever.
            end(new Refusal(409, "superseded", "Another connection took this peer's id."), PeerListener::onSuperseded);
        } else if (reason.code() == CloseReason.KICKED.code() || reason.code() == CloseReason.BANNED.code()) {
            String code =
                    (reason.code() == CloseReason.KICKED.code() ? CloseReason.KICKED : CloseReason.BANNED).reason();
            end(
                    new Refusal(403, code, "This peer was " + code + "."),
                    listener -> listener.onRemoved(new Removal(code, "", null)));
        }
    }

    @Override
    public void onUnreachable(Refusal why) {
        if (login.dropsPrefixesAfter(why)) {
            socket.dialSoon();
        } else if (why.isUnavailable()) {
            outbox.onOutage(why);
        } else if (!settings.waitOutRefusals) {
            onRefused(why);
        }
    }

    private void onNews(Frame frame) {
        if (frame.has("group")) {
            groups.onFrame(frame);
        } else if (frame.type().equals("gap")) {
            inbox.onGap(frame);
        } else if (frame.type().equals("presence")) {
            watched.onPresence(frame.read(Presence.class));
        }
    }

    private void onReady(Frame ready) {
        String peer = requireNonNull(ready.text("peer"), "peer");
        id = peer;
        login.onReady();
        awaitsReady = false;
        inbox.onReady(ready);
        // Only if it has no inbox, since hosting a peer again would reset its settings.
        if (settings.isHosted && !ready.flag("hosted")) {
            host(peer);
            return;
        }
        isRefused = false;
        reportedCode = "";
        isConnected = true;
        ignored.request.onUsable();
        outbox.onUsable();
        events.tell(listener -> listener.onConnected(true));
        prefixes.forEach(Prefixes::onUsable);
        if (!ready.flag("joining")) {
            groups.onJoinedEnd();
        }
        groups.onUsable();
        watched.peers.request.onUsable();
        inbox.onUsable();
        calls.onOpen();
        takeAwaitingReady().forEach(waiting -> waiting.complete(null));
    }

    private void host(String peer) {
        long attempt = login.attempt();
        rest.send(new Endpoint("/v1/peers").item(peer).repeatable("PUT", Map.of()))
                .whenComplete((hosted, failure) -> {
                    if (failure instanceof Refusal why) {
                        onUnhosted(why);
                    }
                    // The next ready brings a cursor, without which a loss of the new inbox would go untold.
                    if (attempt == login.attempt()) {
                        socket.reconnect();
                    }
                });
    }

    private void onUnhosted(Refusal why) {
        // A ban is told with its reason by the next socket.
        if (why.isUnavailable() || settings.waitOutRefusals || why.code().equals(CloseReason.BANNED.reason())) {
            outbox.onOutage(why);
        } else {
            onRefused(why);
        }
    }

    /** The peer would look offline for as long as this socket waited for the list. */
    private void onNoIgnoreList() {
        if (login.isIgnoring()) {
            socket.reconnect();
        }
    }

    private void onUnusable() {
        boolean wasConnected = isConnected;
        isConnected = false;
        outbox.onUnusable();
        prefixes.forEach(Prefixes::onUnusable);
        groups.onSocketClosed();
        ignored.request.onUnusable();
        watched.peers.request.onUnusable();
        inbox.onUnusable();
        responders.skipUnwanted();
        if (wasConnected) {
            events.tell(listener -> listener.onConnected(false));
        }
    }

    private void onRefused(Refusal why) {
        isRefused = true;
        report(why);
        outbox.onOutage(why);
        outbox.onClientRefused(why);
        calls.onClientRefused(why);
        groups.onClientRefused(why);
        ignored.request.failNew(why);
        watched.peers.request.failNew(why);
        prefixes.forEach(kind -> kind.onClientRefused(why));
        takeAwaitingReady().forEach(waiting -> waiting.completeExceptionally(why));
    }

    private void report(Refusal why) {
        if (!reportedCode.equals(why.code())) {
            reportedCode = why.code();
            events.tell(listener -> listener.onError(why));
        }
    }

    private void end(Refusal why, Consumer<PeerListener> news) {
        if (!isStopped) {
            calls.onClientRefused(why);
            refuseNew(why, why);
            stop(why);
            events.tell(news);
        }
    }

    private void refuseNew(RuntimeException forLaterCalls, Refusal forThoseThatWait) {
        endedBy = forLaterCalls;
        outbox.refuseNew(forLaterCalls);
        calls.close(forLaterCalls);
        inbox.close();
        rest.close(forLaterCalls);
        responders.skipUnwanted();
        groups.close(forThoseThatWait);
        ignored.request.close(forThoseThatWait);
        watched.peers.request.close(forThoseThatWait);
        prefixes.forEach(kind -> kind.close(forThoseThatWait));
        takeAwaitingReady().forEach(waiting -> waiting.completeExceptionally(forThoseThatWait));
    }

    private CompletableFuture<Void> stop(Refusal why) {
        isStopped = true;
        onUnusable();
        outbox.failAll(why);
        calls.close();
        return socket.close();
    }

    private List<CompletableFuture<Void>> takeAwaitingReady() {
        List<CompletableFuture<Void>> waiting = List.copyOf(awaitingReady);
        awaitingReady.clear();
        return waiting;
    }
}
