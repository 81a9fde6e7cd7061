package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.placement.Locator;
import dev.shardwire.bus.placement.Targets;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.bus.relay.Call;
import dev.shardwire.bus.relay.HeldCalls;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.bus.relay.PendingCall;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.relay.Role;
import dev.shardwire.bus.relay.Serving;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One socket's {@code serve}, {@code request} and {@code reply}. The last two take no turn among its other requests. */
final class SocketCalls {
    private static final List<String> SERVE = List.of("sub", "bus", "pattern");

    private record Served(String bus, String path, long nowMs) {}

    private final SocketSession session;
    private final ClientSocket client;
    private final Locator locator;
    private final Limits limits;
    private final CallFrames frames;
    private final CallReader reader;
    private final Targets targets;
    private final HeldCalls held;
    private final Object owner;
    private final Map<String, Serving> byLabel = new HashMap<>(2);
    private final Set<Calling> pending = new HashSet<>();

    SocketCalls(
            SocketSession session,
            ClientSocket client,
            Replicas replicas,
            Locator locator,
            Limits limits,
            CallFrames frames) {
        this.session = session;
        this.client = client;
        this.locator = locator;
        this.limits = limits;
        this.frames = frames;
        reader = new CallReader(limits, client::caller);
        targets = new Targets(locator);
        owner = Grants.owner(client.caller(), this);
        held = new HeldCalls(replicas.relays(), owner);
    }

    void serve(Request request) {
        requireBothScopes(request.caller());
        Frame frame = request.frame();
        frame.allowOnly(SERVE);
        String label = Fields.label(frame, limits);
        BusRef ref = Fields.bus("bus", frame.text("bus"), limits);
        String pattern = Topics.pattern(requireNonNullElse(frame.text("pattern"), ">"), limits);
        Grant grant = path -> session.author().grant().covers(path);
        locator.readAfter(Relay::joined, ref, grant, (replica, bus) -> {
                    session.requireFree(label);
                    var serving = new Serving(
                            replica.relay(),
                            bus,
                            pattern,
                            Role.SERVE,
                            grant,
                            held,
                            new Responding(label, request, replica));
                    byLabel.put(label, serving);
                    serving.start();
                    return true;
                })
                .exceptionally(failure -> {
                    session.fail(request, failure, locator.suspect(ref));
                    return false;
                });
    }

    boolean has(String label) {
        return byLabel.containsKey(label);
    }

    void unserve(String label) {
        Serving serving = byLabel.remove(label);
        if (serving != null) {
            serving.stop();
        }
    }

    void request(Request request) {
        request.caller().require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
        new Calling(request).start();
    }

    void reply(Request request) {
        requireBothScopes(request.caller());
        Outcome outcome = reader.reply(request.frame());
        String id = Fields.required("id", request.frame().text("id"));
        if (!held.answer(id, outcome, request::ok)) {
            throw Refusal.notFound("'id' names no call that this socket has yet to answer. It may have timed out.");
        }
    }

    void close() {
        List.copyOf(byLabel.keySet()).forEach(this::unserve);
        List.copyOf(pending).forEach(calling -> calling.call.refuse(Refusal.unavailable("The socket has closed.")));
        held.abandon();
    }

    private static void requireBothScopes(Caller caller) {
        caller.require(Scopes.BUS_SUBSCRIBE, Scopes.SERVICE);
        caller.require(Scopes.BUS_PUBLISH, Scopes.SERVICE);
    }

    private final class Responding implements Serving.Listener {
        private final String label;
        private final Request request;
        private final Replica replica;

        Responding(String label, Request request, Replica replica) {
            this.label = label;
            this.request = request;
            this.replica = replica;
        }

        @Override
        public Identity identity() {
            return Identity.socket(client.caller().subject());
        }

        @Override
        public void started(Bus bus) {
            request.ok(new Served(bus.id(), bus.path().text(), ServiceClock.nowMs()));
            // It lives as long as the responder, and must not keep the whole text that it came in.
            request.accepted();
            session.finished();
        }

        @Override
        public void refused(Refusal why) {
            byLabel.remove(label);
            session.fail(request, why, replica);
        }

        @Override
        public boolean offer(String id, Call call) {
            return frames.sendRequest(label, id, call);
        }

        @Override
        public void ended(Refusal why) {
            byLabel.remove(label);
            client.sendError(why, Map.of("sub", label));
        }
    }

    private final class Calling implements PendingCall.Listener {
        private final Request request;
        private final PendingCall call;

        Calling(Request request) {
            this.request = request;
            call = reader.request(request.frame(), session.author(), this);
        }

        void start() {
            pending.add(this);
            // It leaves the read window once it has its own lease, or its answer.
            targets.start(call, owner).thenRun(request::accepted);
        }

        @Override
        public void answered(Outcome outcome) {
            pending.remove(this);
            if (outcome.kind() == Outcome.Kind.FAILED) {
                request.fail(CallReader.refusalOf(outcome));
            } else if (!frames.sendReply(request, outcome)) {
                refused(Refusal.unavailable(
                        "The call has run, but this socket has no room for its reply. Read faster."));
            }
        }

        @Override
        public void refused(Throwable why) {
            pending.remove(this);
            request.fail(why);
        }
    }
}
