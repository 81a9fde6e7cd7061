package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The peers that have lately sent from this gateway. */
public final class Senders {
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
            sender.doubt();
        }
    }

    /** Call when a gateway has come or gone. The test is costly, and only a sender with a backlog gains by it. */
    public void onGatewaysChanged(Predicate<String> sendsFromElsewhere) {
        byId.forEach((peer, sender) -> {
            if (sender.queuedMessages() == 0 || sendsFromElsewhere.test(peer)) {
                sender.doubt();
            }
        });
    }

    public void forgetIdle() {
        long now = nanoClock.getAsLong();
        byId.values().removeIf(sender -> sender.hasRested(now));
    }

    @Nullable
    Sender find(String peer) {
        return byId.get(peer);
    }

    /** The peer that is sending now, at this rate. */
    Sender sending(String peer, Rate rate) {
        long now = nanoClock.getAsLong();
        Sender sender = byId.computeIfAbsent(peer, unused -> new Sender(rate, groupRate, now, stamps));
        sender.onSend(rate, now);
        return sender;
    }

    /** The message, marked as current unless its sender has been doubted since it was accepted. */
    PeerMessage renewStamp(PeerMessage message) {
        Sender sender = byId.get(message.envelope().sender());
        return sender == null ? message : message.with(sender.renew(message.stamp()));
    }
}
