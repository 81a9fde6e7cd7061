package dev.shardwire.bus.relay;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This router's responders in one partition, and what it knows of the others'. */
final class Responders {
    /** Where a call came from. */
    interface Origin {
        /**
         * False if the call is known to be over.
         *
         * @param told if it returns true, runs once the outcome's data has left this router's hands
         */
        boolean tell(Outcome outcome, Runnable told);
    }

    private record Local(Responder responder, Serving serving) {}

    private final Relay.Host host;
    private final Peers peers;
    private final Directory directory;
    private final Map<Long, Local> byId = new HashMap<>();
    // Apart, so that no number of MQTT subscriptions leaves a server or a share without room.
    private final ResponderQuota serves = new ResponderQuota();
    private final ResponderQuota shares = new ResponderQuota();
    private final ResponderQuota subscriptions = new ResponderQuota();
    private long lastId;
    private boolean isStopping;

    Responders(Relay.Host host, Peers peers, Directory directory) {
        this.host = host;
        this.peers = peers;
        this.directory = directory;
    }

    int size() {
        return byId.size();
    }

    /** Those of all routers on a bus. The member of a share is listed as a subscriber too, as no dispatcher has it. */
    Stream<Identity.Listening> listening(String busId) {
        return directory.on(busId).stream().filter(one -> !one.isAway()).mapMulti((one, listed) -> {
            Local local = one.peer == null ? byId.get(one.id) : null;
            Identity who = local == null ? null : local.serving.identity();
            if (one.role.takesCalls()) {
                listed.accept(new Identity.Listening(one.pattern, who, true));
            }
            if (one.role.isShared()) {
                listed.accept(new Identity.Listening(one.pattern, who, false));
            }
        });
    }

    /** Acknowledges it once the news is on its way to every router, which is all that they need to catch up. */
    void add(Serving serving) {
        Link link = peers.link();
        if (link == null || isStopping) {
            serving.failUnlessAcknowledged(isStopping ? Relay.stopping() : Peers.unreachable());
            return;
        }
        if (!quotaOf(serving.role).tryTake(serving.owner(), serving.pattern)) {
            serving.failUnlessAcknowledged(Refusal.tooMany(
                    "This caller has used up its share of responders. Serve wider patterns, or use another replica."));
            return;
        }
        var responder = new Responder(++lastId, serving.busId, serving.pattern, serving.role, null);
        byId.put(responder.id, new Local(responder, serving));
        serving.onEnd(() -> remove(responder));
        serving.onAcknowledged(() -> {
            if (!isStopping) {
                directory.add(responder);
            }
        });
        Records out = link.outbox.to(Link.ALL).then(receivers -> {
            if (receivers == Outbox.Sent.UNKNOWN) {
                serving.failUnlessAcknowledged(Peers.unreachable());
            } else {
                serving.acknowledge();
            }
        });
        responder.write(out.put(Records.Kind.SERVE));
    }

    /** Takes them all out of service. The calls that they have may still be answered. */
    void withdrawAll() {
        isStopping = true;
        List.copyOf(byId.values()).forEach(local -> remove(local.responder));
    }

    /** Ends those that have lost their bus. */
    void moved(List<Responder> responders) {
        for (Responder responder : responders) {
            Local local = responder.peer == null ? byId.get(responder.id) : null;
            if (local != null) {
                local.serving.followBus();
            }
        }
    }

    void hand(long responderId, Call call, Origin origin) {
        Local local = byId.get(responderId);
        if (local == null) {
            origin.tell(Outcome.of(Outcome.Kind.GONE), () -> {});
        } else {
            local.serving.hand(call, origin);
        }
    }

    /** Gives a transient message to a member of a share. False if that is gone or has no room. */
    boolean handShared(long responderId, TransientMessage message) {
        Local local = byId.get(responderId);
        return local != null && local.serving.take(message);
    }

    void receiveCall(Peer from, Records in) {
        long attempt = in.number();
        long responderId = in.number();
        long chosenAtEntry = in.number();
        Call call = Call.read(in, host::nowMicros);
        Origin origin = (outcome, told) -> sendOutcome(from, attempt, outcome, told);
        Local local = byId.get(responderId);
        Bus bus = local == null ? null : busOf(local.responder);
        if (bus != null && (bus.treeReshapedAfter(chosenAtEntry) || bus.pathSinceEntry() > chosenAtEntry)) {
            origin.tell(Outcome.of(Outcome.Kind.MOVED), () -> {});
        } else {
            hand(responderId, call, origin);
        }
    }

    /** It replaces what the peer knew, so no {@code SERVE} or {@code UNSERVE} may change places with it. */
    void sendRoster(Peer to, Outbox outbox) {
        outbox.flush();
        Records out = outbox.to(to.channel).records.put(Records.Kind.ROSTER).put(byId.size());
        byId.values().forEach(local -> local.responder.write(out));
        outbox.flush();
    }

    void receiveRoster(Peer from, Records in) {
        forget(from);
        for (long left = in.number(); left > 0; left--) {
            receiveServe(from, in);
        }
        from.isPresent = true;
    }

    void receiveServe(Peer from, Records in) {
        Responder responder = Responder.read(in, from);
        if (from.responders.putIfAbsent(responder.id, responder) == null) {
            directory.add(responder);
        }
    }

    void receiveUnserve(Peer from, Records in) {
        Responder responder = from.responders.remove(in.number());
        if (responder != null) {
            directory.remove(responder);
        }
    }

    void forget(Peer peer) {
        peer.responders.values().forEach(directory::remove);
        peer.responders.clear();
    }

    private ResponderQuota quotaOf(Role role) {
        return role.equals(Role.SERVE) ? serves : role.isShared() ? shares : subscriptions;
    }

    private @Nullable Bus busOf(Responder responder) {
        return host.dispatcher().state().forest().withId(responder.busId);
    }

    private void remove(Responder responder) {
        Local local = byId.remove(responder.id);
        if (local == null) {
            return;
        }
        quotaOf(responder.role).giveBack(local.serving.owner(), responder.pattern);
        directory.remove(responder);
        Link link = peers.link();
        if (link != null) {
            link.outbox.to(Link.ALL).records.put(Records.Kind.UNSERVE).put(responder.id);
        }
    }

    /** If the link that the call came over is lost, the caller's router finds that out by itself. */
    private boolean sendOutcome(Peer to, long attempt, Outcome outcome, Runnable told) {
        Link link = peers.link();
        if (link == null) {
            return false;
        }
        Records out = link.outbox.to(to.channel).then(receivers -> told.run());
        outcome.write(out.put(Records.Kind.OUTCOME).put(attempt));
        return true;
    }
}
