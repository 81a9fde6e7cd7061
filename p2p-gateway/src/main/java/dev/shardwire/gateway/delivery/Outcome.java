package dev.shardwire.gateway.delivery;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;

/** What a destination did with a message. */
public sealed interface Outcome {
    String PEER_OFFLINE = "peer-offline";
    String QUEUE_FULL = "queue-full";
    String LINK_LOST = "link-lost";
    String OUT_OF_SEQUENCE = "out-of-sequence";
    String SOCKET_BEHIND = "The target's socket is behind.";

    /** Why a message was dropped although its sender is told that it was delivered. */
    String IGNORED = "ignored";

    /** Its sender has most likely given the message up already, so it shares the code of a lost link. */
    Failed OVERTAKEN = failed(
            503, LINK_LOST, "The message was held up until a later one may have arrived, and so was not delivered.");

    /** @param id the message's, or that of the earlier message with the same key */
    record Delivered(String id) implements Outcome {}

    record Failed(Refusal refusal) implements Outcome {}

    /** The target is no longer there and got nothing, so the message may be tried elsewhere. */
    record NotHere() implements Outcome {}

    default boolean mayHaveArrived() {
        return this instanceof Delivered
                || (this instanceof Failed failed && failed.refusal().isUnavailable());
    }

    /** Whether a write to a socket was cut off. */
    default boolean wasCutOff() {
        return this instanceof Failed failed && failed.refusal().code().equals(LINK_LOST) && !equals(OVERTAKEN);
    }

    static Failed peerOffline(String target) {
        String hint = target.contains("/") ? " A group's path starts with a slash." : "";
        return failed(
                404, PEER_OFFLINE, "The target " + Refusal.quote(target) + " is neither hosted nor connected." + hint);
    }

    static Refusal notConnected(String peer) {
        return new Refusal(404, PEER_OFFLINE, "The peer " + Refusal.quote(peer) + " is not connected.");
    }

    static Failed targetUnknown(String target) {
        return new Failed(Refusal.unavailable("Cannot find out where " + Refusal.quote(target)
                + " is while the naming service or Redis is away. Try again."));
    }

    static Failed noHandler(String target, String prefix) {
        return failed(
                422,
                "no-handler",
                "The target %s does not listen to the prefix %s."
                        .formatted(Refusal.quote(target), Refusal.quote(prefix)));
    }

    static Failed queueFull(String what) {
        return failed(429, QUEUE_FULL, what + " Send again once earlier messages have gone.");
    }

    static Failed linkLost(String what) {
        return failed(503, LINK_LOST, what + " The message may have arrived: send it again with the same 'key'.");
    }

    static Failed outOfSequence() {
        return failed(
                409,
                OUT_OF_SEQUENCE,
                "The send that 'after' names has not arrived. Settle that one first, and send this one again.");
    }

    /** The failure of a future. What is no {@link Refusal} leaves the outcome unknown. */
    static Failed failed(Throwable failure) {
        Throwable cause = Futures.causeOf(failure);
        return new Failed(
                cause instanceof Refusal refusal ? refusal : Refusal.unavailable("The message was cut off: " + cause));
    }

    private static Failed failed(int status, String code, String detail) {
        return new Failed(new Refusal(status, code, detail));
    }
}
