package dev.shardwire.bus.relay;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.server.web.call.Pauses;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Refusal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;

/**
 * The calls of this router's callers in one partition. A call goes to a second responder only when it is certain that the
 * first never had it.
 */
final class Calls {
    /** Each costs a search of all that match, and perhaps a trip through Redis. */
    private static final int MAX_PASSED_OVER = 8;

    /** A call's way to one responder. */
    final class Attempt implements Outbox.Sent, Responders.Origin {
        private final long id = ++lastAttempt;
        private final PendingCall call;
        private final Responder responder;
        private boolean awaitsRedis;

        private Attempt(PendingCall call, Responder responder) {
            this.call = call;
            this.responder = responder;
        }

        @Override
        public void sent(long receivers) {
            awaitsRedis = false;
            call.countUnsent(-1);
            Peer peer = requireNonNull(responder.peer);
            if (receivers == 0) {
                tell(Outcome.of(Outcome.Kind.GONE), () -> {});
                if (peer.isPresent) {
                    peers.away(peer);
                }
            } else if (receivers == UNKNOWN || !peer.isPresent) {
                giveUp();
            }
        }

        @Override
        public boolean tell(Outcome outcome, Runnable told) {
            if (!end()) {
                return false;
            }
            take(outcome, call, responder);
            told.run();
            return true;
        }

        private void giveUp() {
            if (end()) {
                call.refuse(
                        Refusal.unavailable("The responder's router cannot be reached. The call may have started."));
            }
        }

        /** False if it had ended already. */
        private boolean end() {
            if (!equals(call.attempt)) {
                return false;
            }
            call.attempt = null;
            if (responder.peer != null) {
                responder.peer.attempts.remove(id);
            }
            return true;
        }
    }

    private final Relay relay;
    private final Relay.Host host;
    private final Relay.Common common;
    private final Peers peers;
    private final Directory directory;
    private final Responders local;
    private final Set<PendingCall> pending = new HashSet<>();
    private final Pauses pauses = new Pauses();
    private long lastAttempt;
    private boolean isStopping;

    Calls(Relay relay, Relay.Host host, Relay.Common common, Peers peers, Directory directory, Responders local) {
        this.relay = relay;
        this.host = host;
        this.common = common;
        this.peers = peers;
        this.directory = directory;
        this.local = local;
    }

    void start(PendingCall call, Target target, Object owner) {
        if (call.isOver()) {
            // Its caller left while its bus was looked up.
            return;
        }
        long nowMs = ServiceClock.nowMs();
        if (!call.hasOwnDeadline) {
            call.deadlineMs -= pauses.heldUpMillis(nowMs);
        }
        if (isStopping) {
            call.refuse(Relay.stopping());
        } else if (call.deadlineMs <= nowMs) {
            call.refuse(Deadline.missedOnTheWay());
        } else if (!call.tryLease(common.calls(), owner)) {
            call.refuse(Refusal.tooMany("This caller has used up its share of pending calls. Wait for some to end."));
        } else {
            Future<?> timer = common.loop()
                    .eventLoop()
                    .schedule(() -> call.refuse(Deadline.missed()), call.deadlineMs - nowMs, MILLISECONDS);
            pending.add(call);
            call.onEnd(() -> {
                timer.cancel(false);
                pending.remove(call);
                if (call.attempt != null) {
                    call.attempt.end();
                }
            });
            route(call, target);
        }
    }

    void receiveOutcome(Peer from, Records in) {
        Attempt attempt = from.attempts.get(in.number());
        Outcome outcome = Outcome.read(in);
        if (attempt != null) {
            attempt.tell(outcome, () -> {});
        }
    }

    /** Those that Redis has yet to answer for may turn out never to have reached it. */
    void away(Peer peer) {
        List.copyOf(peer.attempts.values()).stream()
                .filter(attempt -> !attempt.awaitsRedis)
                .forEach(Attempt::giveUp);
    }

    void tick() {
        pauses.running(ServiceClock.nowMs());
    }

    int pending() {
        return pending.size();
    }

    void takeNoMore() {
        isStopping = true;
    }

    void abandonAll() {
        List.copyOf(pending)
                .forEach(call ->
                        call.refuse(Refusal.unavailable("This replica is stopping. The call may have started.")));
    }

    private void route(PendingCall call, Target target) {
        Envelope envelope = target.envelope();
        Responder responder = directory.next(envelope, call.passedOver);
        if (responder != null) {
            ask(responder, call, envelope);
        } else if (!call.isViewFresh) {
            routeAfterCatchingUp(call);
        } else if (call.metBusy) {
            call.refuse(Refusal.tooMany("Every responder is too far behind to take the call. It has not started."));
        } else if (directory.hasAway(envelope)) {
            call.refuse(Refusal.unavailable("No responder's router can be reached. The call has not started."));
        } else {
            call.refuse(new Refusal(
                    404,
                    "no-responder",
                    "Nobody serves " + Refusal.quote(envelope.topic()) + " on a bus that " + envelope.sender()
                            + " reaches. Send 'serve' on a socket first."));
        }
    }

    private void routeAfterCatchingUp(PendingCall call) {
        Link link = peers.link();
        if (link == null) {
            call.refuse(Peers.unreachable());
            return;
        }
        link.catchUp().thenCombine(host.current(), (heard, state) -> state).whenComplete((state, failure) -> {
            if (failure != null) {
                call.refuse(Peers.unreachable());
            } else {
                call.isViewFresh = true;
                routeAgain(call);
            }
        });
    }

    /** Queued, since the outcome may come in the middle of a change to the responders. */
    private void routeAgain(PendingCall call) {
        common.loop().execute(() -> {
            try {
                if (!call.isOver()) {
                    route(call, relay.target(call.address(), call.grant()));
                }
            } catch (Refusal busGone) {
                call.refuse(busGone);
            }
        });
    }

    private void ask(Responder responder, PendingCall pendingCall, Envelope envelope) {
        Publish request = pendingCall.request;
        var attributes = new Attributes(pendingCall.author.subject(), request.headers(), 0, Attributes.Kind.PUBLISHED);
        var call = new Call(
                envelope.topic(), envelope.sender().text(), attributes, request.data(), pendingCall.deadlineMs);
        var attempt = new Attempt(pendingCall, responder);
        pendingCall.attempt = attempt;
        Peer peer = responder.peer;
        if (peer == null) {
            local.hand(responder.id, call, attempt);
            return;
        }
        peer.attempts.put(attempt.id, attempt);
        attempt.awaitsRedis = true;
        pendingCall.countUnsent(1);
        long chosenAtEntry = pendingCall.isViewFresh
                ? Long.MAX_VALUE
                : host.dispatcher().state().lastEntry();
        // A peer is present only while there is a link.
        Records out = requireNonNull(peers.link()).outbox.to(peer.channel).then(attempt);
        call.write(out.put(Records.Kind.CALL).put(attempt.id).put(responder.id).put(chosenAtEntry), host::nowMicros);
    }

    private void take(Outcome outcome, PendingCall call, Responder responder) {
        switch (outcome.kind()) {
            case REPLIED, FAILED -> call.answer(outcome);
            case ABANDONED ->
                call.refuse(Refusal.unavailable("The responder's socket ended. The call may have started."));
            case MOVED -> routeAfterCatchingUp(call);
            case GONE, BUSY -> {
                call.metBusy |= outcome.kind() == Outcome.Kind.BUSY;
                call.passOver(responder);
                if (call.passedOver.size() < MAX_PASSED_OVER) {
                    routeAgain(call);
                } else {
                    call.refuse(Refusal.tooMany(
                            MAX_PASSED_OVER + " responders in a row could not take the call. It has not started."));
                }
            }
        }
    }
}
