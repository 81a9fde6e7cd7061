package dev.shardwire.bus.mqtt.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.commit.SessionStep;
import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.server.redis.Reply;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection's hold on a session in Redis. Its requests fail once it has lost the session. On the state loop. */
public final class StoredSession {
    private static final int MAX_EARLIER_WILLS = 8;
    private static final int FILTER_BYTES = 256;

    private final SessionStore store;
    private final SessionName name;
    private final String nameText;
    private final Consumer<MqttRefusal> onLost;
    private final String token = SessionStore.newToken();

    private @Nullable Message will;
    private @Nullable Epoch openedIn;
    private boolean isClosed;

    /** @param onLost must close it */
    public StoredSession(SessionStore store, SessionName name, Consumer<MqttRefusal> onLost) {
        this.store = store;
        this.name = name;
        this.onLost = onLost;
        nameText = name.text();
    }

    public static MqttRefusal missed() {
        return new MqttRefusal(
                Reason.UNSPECIFIED_ERROR,
                "Messages may have been missed, so the session has ended. Connect and subscribe again.");
    }

    public static MqttRefusal ended() {
        return new MqttRefusal(
                Reason.ADMINISTRATIVE_ACTION,
                "The session has ended: its queue was full, Redis may have lost data, or it or its bus was deleted.");
    }

    public SessionName name() {
        return name;
    }

    /** Stands for this connection. */
    public String token() {
        return token;
    }

    /** Takes the session over. An earlier connection's will that is due by then is published first. */
    public CompletableFuture<SessionState> open(Packet.Connect connect, long expirySeconds) {
        will = connect.will();
        store.watch(token, this);
        return open(connect, expirySeconds, MAX_EARLIER_WILLS);
    }

    /** The client has been sent its CONNACK. Until Redis knows, it tells no later connection that this new session is present. */
    public void confirm() {
        ask("confirm");
    }

    public void withdrawWill() {
        if (will != null) {
            will = null;
            ask("withdraw");
        }
    }

    /** Completes once Redis has been told, for which it keeps trying. */
    public CompletableFuture<?> close(long expirySeconds, boolean sendsWill) {
        isClosed = true;
        store.forget(token);
        var told = new CompletableFuture<Boolean>();
        tellClosed(expirySeconds, sendsWill, told);
        return told;
    }

    /**
     * Completes with the id of its share's queue, or with empty text.
     *
     * @param pathChars of its bus, which every router holds with each pattern of a queue
     */
    public CompletableFuture<String> subscribe(
            TopicFilter filter, Packet.Options options, boolean isOwedRetained, int pathChars) {
        int bytes = FILTER_BYTES
                + filter.bytes()
                + filter.patterns().stream()
                        .mapToInt(pattern -> 2 * pattern.length() + pathChars)
                        .sum();
        String newShareId = filter.isShared() ? WorkQueue.Kind.SHARE.newId() : StoredJob.NONE;
        return ask("subscribe", filter.text(), bytes, newShareId, isOwedRetained ? 1 : 0, Json.bytes(options))
                .thenApply(share -> {
                    if (share.isNil()) {
                        throw full();
                    }
                    return SessionState.shareIdOf(share.text());
                });
    }

    public CompletableFuture<?> unsubscribe(TopicFilter filter) {
        return ask("unsubscribe", filter.text());
    }

    /** The filter is owed no more retained values. */
    public CompletableFuture<?> settle(TopicFilter filter) {
        return ask("settle", filter.text());
    }

    /**
     * @param state null forgets the packet id
     * @param ticket of a job in the session's queue that is acknowledged in the same step; empty for none
     */
    public CompletableFuture<?> sent(int packetId, SessionState.@Nullable Sent state, String ticket) {
        return ask("sent", packetId, state == null ? "" : Json.bytes(state), ticket);
    }

    /** For the QoS 2 publish with this packet id. */
    public SessionStep receive(int packetId) {
        return SessionStep.received(nameText, token, packetId);
    }

    public CompletableFuture<?> release(int packetId) {
        return ask("released", packetId);
    }

    /** Moves a job from a share's queue to the session's own. */
    public CompletableFuture<?> adopt(String shareId, String ticket) {
        return ask("adopt", shareId, ticket);
    }

    /** For a change to its queues. */
    public SessionStep check() {
        return SessionStep.check(nameText, token);
    }

    /** Completes once it has heard whether it has lost the session, and why. */
    public CompletableFuture<?> catchUp() {
        return store.ask("renew");
    }

    boolean isOpen() {
        return openedIn != null;
    }

    void lose(MqttRefusal why) {
        onLost.accept(why);
    }

    private CompletableFuture<SessionState> open(Packet.Connect connect, long expirySeconds, int willsLeft) {
        if (isClosed || willsLeft == 0) {
            return CompletableFuture.failedFuture(
                    Refusal.unavailable("Other connections keep taking the session. Try again."));
        }
        return store.ask(
                        "open",
                        nameText,
                        token,
                        name.subject(),
                        connect.isCleanStart() ? 1 : 0,
                        expirySeconds * 1000,
                        WorkQueue.Kind.SESSION.newId(),
                        will == null ? "" : Json.bytes(will),
                        connect.willDelaySeconds() * 1000)
                .thenCompose(reply -> switch (reply.get(0).text()) {
                    case "full" -> throw full();
                    case "will" ->
                        store.wills
                                .publish(reply.get(1))
                                .thenCompose(done -> open(connect, expirySeconds, willsLeft - 1));
                    default -> {
                        openedIn = store.epoch();
                        yield CompletableFuture.completedFuture(SessionState.of(reply));
                    }
                });
    }

    private void tellClosed(long expirySeconds, boolean sendsWill, CompletableFuture<Boolean> told) {
        store.ask("close", nameText, token, expirySeconds * 1000, sendsWill ? 1 : 0)
                .whenComplete((reply, failure) -> {
                    if (failure != null) {
                        store.loop
                                .eventLoop()
                                .schedule(
                                        () -> tellClosed(expirySeconds, sendsWill, told),
                                        SessionStore.TICK.toMillis(),
                                        MILLISECONDS);
                    } else {
                        publishWill(reply, sendsWill).whenComplete((done, leftToSweeps) -> told.complete(true));
                    }
                });
    }

    private CompletableFuture<?> publishWill(Reply closed, boolean sendsWill) {
        if (!closed.isNil() && !closed.get(0).isNil()) {
            return store.wills.publish(closed.get(0));
        }
        if (closed.isNil() && sendsWill && will != null && openedIn != null && !openedIn.equals(store.epoch())) {
            store.wills.publishLost(name, will);
        }
        return CompletableFuture.completedFuture(true);
    }

    private CompletableFuture<Reply> ask(String request, Object... arguments) {
        return store.ask(
                        request,
                        Stream.concat(Stream.of(nameText, token), Stream.of(arguments))
                                .toArray())
                .thenApply(reply -> {
                    if (reply.isNil()) {
                        throw missed();
                    }
                    return reply.get(0);
                });
    }

    private static Refusal full() {
        return Refusal.tooMany(
                "This subject has used up its share of the room for MQTT sessions (shardwire.mqtt.max-stored-size).");
    }
}
