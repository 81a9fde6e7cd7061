package dev.shardwire.peer.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.call.Transients;
import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.Backlog;
import dev.shardwire.wire.socket.ByteQuota;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Holds each send until it is answered, and repeats it under the same number while its outcome is unknown. On the client's
 * loop, except for {@link #send}.
 */
final class Outbox {
    private static final byte[] TRANSIENT_HEAD = "\"type\":\"send\",".getBytes(ISO_8859_1);
    private static final long RETRY_MILLIS = 250;

    /** The most that a frame's {@code type}, {@code ref}, {@code seq} and {@code after} take. */
    private static final int HEAD_BYTES = 100;

    private static final String OUT_OF_REACH = "No gateway was ready for this peer in time.";

    /** The gateway keeps the order within these. */
    private record LaneName(Send.Priority priority, Send.Interface via, String target) {}

    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final Unfinished unfinished;
    private final Transients<Delivery> transients;
    private final int maxMessageBytes;
    private final long timeoutNanos;
    private final Backlog backlog = new Backlog();

    /** A message that must be repeated holds up only its own lane. */
    private final Map<LaneName, Lane> lanes = new HashMap<>();

    private long lastSeq;
    private boolean isUsable;
    private boolean isRetryDue;
    private String outage = OUT_OF_REACH;
    private @Nullable RuntimeException closedBy;

    Outbox(
            Callbacks callbacks,
            ReconnectingSocket socket,
            Unfinished unfinished,
            int maxMessageBytes,
            Duration timeout) {
        this.callbacks = callbacks;
        this.socket = socket;
        this.unfinished = unfinished;
        this.maxMessageBytes = maxMessageBytes;
        timeoutNanos = timeout.toNanos();
        transients = new Transients<>(callbacks, unfinished, new Delivery("", 0, 0, List.of()));
    }

    /** Throws the refusal of a message that can never be sent, or that has no room. */
    CompletableFuture<Delivery> send(Send message) {
        byte[] fields = Json.bytes(message.fields());
        // Far enough past its limit a gateway closes the socket, and a repeat would close the next one too.
        if (fields.length + HEAD_BYTES > maxMessageBytes) {
            throw Refusal.tooLarge("The message is over the limit of " + maxMessageBytes + " bytes.");
        }
        byte[] tail = Arrays.copyOfRange(fields, 1, fields.length);
        int weight = tail.length + ByteQuota.OVERHEAD_BYTES;
        if (message.isTransient()) {
            return transients.send(weight, answer -> socket.request(answer, TRANSIENT_HEAD, ifUsable(tail)));
        }
        boolean hasTarget = message.via() == Send.Interface.NETWORK;
        LaneName name =
                new LaneName(message.priority(), message.via(), hasTarget ? Names.ofTarget(message.target()) : "");
        if (!backlog.reserve(weight)) {
            throw queueFull();
        }
        return callbacks.call(
                answer -> add(name, new PendingSend(tail, message.mayRepeat(), timeoutNanos), weight, answer));
    }

    void onUsable() {
        isUsable = true;
        outage = OUT_OF_REACH;
        retry();
    }

    void onUnusable() {
        isUsable = false;
        lanes.values().forEach(Lane::onUnusable);
    }

    void onOutage(Refusal why) {
        outage = OUT_OF_REACH + " " + why.detail();
    }

    /** One that an earlier socket took may have arrived, so it waits on: a refusal would say that it has not. */
    void onClientRefused(Refusal why) {
        lanes.values().forEach(lane -> lane.failAll(send -> !send.mayHaveArrived(), why));
    }

    /** Those that it has go on until {@link #failAll}. */
    void refuseNew(RuntimeException why) {
        closedBy = why;
    }

    void failAll(Refusal why) {
        lanes.values().forEach(lane -> lane.failAll(send -> true, why));
    }

    private static Refusal queueFull() {
        return new Refusal(429, "queue-full", "Too many sends are unanswered. Wait for some of them first.");
    }

    private byte[] ifUsable(byte[] tail) {
        if (closedBy != null) {
            throw closedBy;
        }
        if (!isUsable) {
            throw Refusal.unavailable("Not connected to the gateway. The message was not sent.");
        }
        return tail;
    }

    private void add(LaneName name, PendingSend send, int weight, CompletableFuture<Delivery> answer) {
        if (closedBy != null) {
            backlog.release(weight);
            throw closedBy;
        }
        Lane lane = lanes.computeIfAbsent(name, absent -> newLane());
        // The gateway works, but not for this target, whose messages must leave room for those to others.
        boolean isSetAside = isUsable && lane.isInOutage();
        if (isSetAside && !backlog.setAside(weight)) {
            backlog.release(weight);
            throw queueFull();
        }
        // Without a number it could pass an earlier send that is then repeated.
        if (send.mayRepeat || lane.isNumbered()) {
            send.seq = ++lastSeq;
        }
        unfinished.begin();
        Futures.relay(send.outcome, answer);
        send.outcome.whenComplete((delivery, failure) -> {
            if (isSetAside) {
                backlog.releaseSetAside(weight);
            } else {
                backlog.release(weight);
            }
            if (lane.isEmpty()) {
                lanes.remove(name, lane);
            }
            unfinished.end();
        });
        lane.add(send);
    }

    private Lane newLane() {
        Lane lane = new Lane(callbacks.loop(), socket, this::retryLater, () -> Refusal.unavailable(outage));
        if (!isUsable) {
            lane.onUnusable();
        }
        return lane;
    }

    private void retryLater() {
        if (!isRetryDue) {
            isRetryDue = true;
            callbacks
                    .loop()
                    .schedule(
                            () -> {
                                isRetryDue = false;
                                retry();
                            },
                            RETRY_MILLIS,
                            MILLISECONDS);
        }
    }

    private void retry() {
        for (Lane lane : lanes.values()) {
            if (lane.isPaused()) {
                lane.retry(isUsable);
                retryLater();
            }
        }
    }
}
