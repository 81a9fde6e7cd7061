package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.api.Grants;
import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.mqtt.mapping.TopicFilter;
import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.relay.Call;
import dev.shardwire.bus.relay.HeldCalls;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.bus.relay.Role;
import dev.shardwire.bus.relay.Serving;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;

/** Makes a client's subscriptions known to all routers, where they can take calls or a share's transient messages. */
final class Responding {
    // A subscription may only be listening, and the later ranks are the likelier to be. Any serve goes before all.
    private static final int SHARED_RANK = 1;
    private static final int EXACT_RANK = 2;
    private static final int WILDCARD_RANK = 3;

    private final Context context;
    private final InFlight inFlight;
    private final HeldCalls held;

    Responding(Context context, InFlight inFlight) {
        this.context = context;
        this.inFlight = inFlight;
        held = new HeldCalls(context.shared().relays(), Grants.owner(context.caller(), this));
    }

    /** Completes once every router knows it. */
    CompletableFuture<?> add(Subscription subscription, String shareId) {
        TopicFilter filter = subscription.filter;
        boolean canAnswer = context.dialect().isVersion5() && context.mayPublish() && !filter.isCatchAll();
        int rank = filter.isShared() ? SHARED_RANK : filter.isExact() ? EXACT_RANK : WILDCARD_RANK;
        var role = new Role(canAnswer ? rank : Role.NO_CALLS, shareId);
        return Futures.all(subscription.patterns.stream()
                .filter(pattern -> filter.isShared()
                        || (canAnswer
                                && pattern.length() <= context.shared().limits().maxNameBytes()))
                .map(pattern -> {
                    var responder = new Responder(subscription);
                    var serving = new Serving(
                            context.replica().relay(), context.bus(), pattern, role, context.grant(), held, responder);
                    subscription.servings.add(serving);
                    serving.start();
                    return responder.started;
                }));
    }

    void remove(Subscription subscription) {
        subscription.servings.forEach(Serving::stop);
    }

    /** Completes with whether the call was still open, once the reply has left this router's hands. */
    CompletableFuture<Boolean> answer(Packet.Reply reply) {
        var told = new CompletableFuture<Boolean>();
        var outcome = new Outcome(
                Outcome.Kind.REPLIED, reply.message().data(), reply.message().headers());
        if (!held.answer(reply.callId(), outcome, () -> told.complete(true))) {
            told.complete(false);
        }
        return told;
    }

    void close() {
        held.abandon();
    }

    private final class Responder implements Serving.Listener {
        private final CompletableFuture<Boolean> started = new CompletableFuture<>();
        private final Subscription subscription;

        Responder(Subscription subscription) {
            this.subscription = subscription;
        }

        @Override
        public Identity identity() {
            return context.identity();
        }

        @Override
        public void started(Bus bus) {
            started.complete(true);
        }

        /** Past the room for responders, a plain subscription still gets its messages. */
        @Override
        public void refused(Refusal why) {
            if (why.code().equals("too-many") && !subscription.filter.isShared()) {
                context.shared()
                        .drops()
                        .explain(Refusal.quote(subscription.filter.text()) + " takes no calls: " + why.detail());
                started.complete(false);
            } else {
                started.completeExceptionally(why);
            }
        }

        @Override
        public boolean offer(String id, Call call) {
            long expiresAtMillis = context.nowMillis() + call.deadlineMs() - ServiceClock.nowMs();
            Outgoing request = context.shared().encoder().encode(call, id, expiresAtMillis);
            return subscription.filter.admits(request.topic()) && send(request);
        }

        @Override
        public boolean take(TransientMessage message) {
            Outgoing shared = message.encodedBy(context.shared().encoder());
            return !subscription.wants(shared, context) || send(shared);
        }

        @Override
        public void ended(Refusal why) {
            context.endUnlessTakenOver(why);
        }

        private boolean send(Outgoing message) {
            return !context.output().isFull()
                    && inFlight.send(message, subscription.deliveryOf(message), InFlight.Receipt.NONE);
        }
    }
}
