package dev.shardwire.gateway.simulation;

import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.MessageStream;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the Lua scripts decide, without expiry. The system tests hold the scripts themselves to the same rules. */
final class FakeRedis {
    private static final Outcome UNKNOWN = Outcome.linkLost("An earlier attempt is being written.");

    private record Numbers(MessageStream stream, String session) {}

    private final Map<String, Outcome> keys = new HashMap<>();
    private final Map<MessageStream, Long> lastStamps = new HashMap<>();
    private final Map<Numbers, Long> lastSeqs = new HashMap<>();
    private final List<PeerMessage> claimed = new ArrayList<>();

    /** As {@code store.lua}, and as the router's commit. */
    Outcome store(PeerMessage message, Runnable put) {
        Outcome verdict = verdict(message, true, Map.of());
        if (verdict != null) {
            return verdict;
        }
        put.run();
        delivered(message);
        return new Outcome.Delivered(message.id());
    }

    Outcome peek(PeerMessage message, Outcome otherwise) {
        Outcome verdict = verdict(message, false, Map.of());
        return verdict instanceof Outcome.Delivered || UNKNOWN.equals(verdict) ? verdict : otherwise;
    }

    /** Null for each that is claimed. */
    List<Outcome> claim(List<PeerMessage> messages) {
        Map<Numbers, Long> passed = new HashMap<>();
        List<Outcome> verdicts = new ArrayList<>();
        for (PeerMessage message : messages) {
            Sequence sequence = message.envelope().sequence();
            Outcome verdict = verdict(message, sequence != null, passed);
            verdicts.add(verdict);
            if (verdict == null) {
                claimed.add(message);
                if (sequence != null) {
                    passed.put(numbersOf(message), sequence.seq());
                }
            }
        }
        return verdicts;
    }

    void settle(PeerMessage message, Outcome outcome) {
        if (outcome instanceof Outcome.Delivered) {
            delivered(message);
        }
        if (!outcome.wasCutOff()) {
            claimed.remove(message);
        }
    }

    private Outcome verdict(PeerMessage message, boolean judgesStamp, Map<Numbers, Long> passed) {
        Envelope envelope = message.envelope();
        Sequence sequence = envelope.sequence();
        if (keys.containsKey(envelope.scopedKey())) {
            return keys.get(envelope.scopedKey());
        }
        long lastSeq = sequence == null ? 0 : lastSeqs.getOrDefault(numbersOf(message), 0L);
        if (sequence != null && sequence.seq() <= lastSeq) {
            return new Outcome.Delivered(message.id());
        }
        if (claimed.stream().anyMatch(other -> covers(other, message))) {
            return UNKNOWN;
        }
        if (sequence != null && sequence.after() > passed.getOrDefault(numbersOf(message), lastSeq)) {
            return Outcome.outOfSequence();
        }
        boolean overtaken = message.stamp().acceptedMicros() < lastStamps.getOrDefault(envelope.stream(), 0L);
        return judgesStamp && overtaken ? Outcome.OVERTAKEN : null;
    }

    private static boolean covers(PeerMessage claim, PeerMessage message) {
        Sequence highest = claim.envelope().sequence();
        Sequence sequence = message.envelope().sequence();
        if (highest != null && sequence != null) {
            return numbersOf(claim).equals(numbersOf(message)) && sequence.seq() <= highest.seq();
        }
        return claim.envelope().key() != null
                && claim.envelope().scopedKey().equals(message.envelope().scopedKey());
    }

    private void delivered(PeerMessage message) {
        Envelope envelope = message.envelope();
        lastStamps.merge(envelope.stream(), message.stamp().acceptedMicros(), Math::max);
        if (envelope.key() != null) {
            keys.put(envelope.scopedKey(), new Outcome.Delivered(message.id()));
        }
        if (envelope.sequence() != null) {
            lastSeqs.merge(numbersOf(message), envelope.sequence().seq(), Math::max);
        }
    }

    private static Numbers numbersOf(PeerMessage message) {
        return new Numbers(
                message.envelope().stream(), message.envelope().sequence().session());
    }
}
