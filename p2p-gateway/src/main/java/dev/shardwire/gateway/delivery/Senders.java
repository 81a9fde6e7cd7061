package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The peers that have lately sent from this gateway. It stamps their messages. */
public final class Senders {
    private static final long MEMORY_NANOS = Duration.ofMinutes(1).toNanos();

    private final Map<String, Sender> byId = new HashMap<>();
    private final Rate groupRate;
    private final LongSupplier nanoClock;
    private final StampClock stamps;

    /** @param groupRate at which one player's messages to groups may fill the router's log */
    public Senders(Rate groupRate, LongSupplier nanoClock, StampClock stamps) {
        this.groupRate = groupRate;
        this.nanoClock = nanoClock;
        this.stamps = stamps;
    }

    public boolean contains(String peer) {
        return byId.containsKey(peer);
    }

    /** Call when this peer's next messages may leave from another gateway. */
    public void doubt(String peer) {
        Sender sender = byId.get(peer);
        if (sender != null) {
            sender.doubt(stamps.next());
        }
    }

    /** Call when a gateway has come or gone. The test is costly, and only a sender with a backlog gains by it. */
    public void onGatewaysChanged(Predicate<String> sendsFromElsewhere) {
        byId.forEach((peer, sender) -> {
            if (sender.queuedMessages() == 0 || sendsFromElsewhere.test(peer)) {
                sender.doubt(stamps.next());
            }
        });
    }

    public void forgetIdle() {
        long now = nanoClock.getAsLong();
        byId.values().removeIf(sender -> sender.hasRested(MEMORY_NANOS, now));
    }

    @Nullable
    Sender find(String peer) {
        return byId.get(peer);
    }

    /** The peer that is sending now, at this rate. */
    Sender sending(String peer, Rate rate) {
        long now = nanoClock.getAsLong();
        Sender sender = byId.get(peer);
        if (sender == null) {
            sender = new Sender(rate, groupRate, now);
            // It may have been forgotten, with a doubt about the messages that it sent until then.
            sender.doubt(stamps.nowMicros() - MEMORY_NANOS / 1000);
            byId.put(peer, sender);
        }
        sender.onSend(rate, now);
        return sender;
    }

    Stamp stamp(Sender sender, long latestStamp) {
        return sender.stamp(stamps.next(), latestStamp);
    }

    /** The message, marked as current unless its sender has been doubted since it was accepted. */
    PeerMessage renewStamp(PeerMessage message) {
        Sender sender = byId.get(message.envelope().sender());
        return sender == null ? message : message.with(stamps.renew(message.stamp(), sender.doubtedAtMicros()));
    }
}
