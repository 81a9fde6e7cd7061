package dev.shardwire.gateway.socket;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.access.SendReader;
import dev.shardwire.gateway.call.Calls;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.gateway.structure.Handlers;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.server.web.call.ReplyError;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.stereotype.Component;

/** One object socket's calls: those that it makes, and those that it has been handed and has yet to answer. */
final class SocketCalls {
    @Component
    static final class Factory {
        private final Calls calls;
        private final SendReader reader;
        private final Limits limits;
        private final StateLoop loop;
        private final Pool held;

        Factory(Calls calls, SendReader reader, Limits limits, StateLoop loop, MemoryBudget budget) {
            this.calls = calls;
            this.reader = reader;
            this.limits = limits;
            this.loop = loop;
            held = budget.pool("held-calls", budget.heapBytes() / 32);
        }
    }

    private static final int HELD_BYTES = 512;

    private record Handed(String id, String sender, String prefix, long expiresInMs, long deadlineMs, RawJson data) {}

    private final Factory shared;
    private final PeerSession session;
    private final Handlers handlers;
    private final Map<String, CompletableFuture<RawJson>> held = new HashMap<>();

    /** Starts anywhere, so that an answer to a call of the client's last socket does not pass for one of this. */
    private long lastId = ThreadLocalRandom.current().nextLong() >>> 2;

    SocketCalls(Factory shared, PeerSession session, Handlers handlers) {
        this.shared = shared;
        this.session = session;
        this.handlers = handlers;
    }

    /** Passes a call's outcome to whoever asked, unless the reply would pass the share of a caller that does not read. */
    static void answer(Request request, CompletableFuture<RawJson> call, SocketWriter.Room room) {
        call.whenComplete((data, failure) -> {
            if (failure == null) {
                if (!room.writeIfRoom(data.bytes().length, () -> request.ok(Map.of("data", data)))) {
                    request.fail(
                            Refusal.unavailable("The call has run, but there is no room for its reply. Read faster."));
                }

            } else {
                request.fail(failure);
            }
        });
        request.accepted();
    }

    void request(Request request) {
        SendRequest call =
                shared.reader.readCall(request.caller(), session.peer.id(), request.frame(), /* isOnSocket= */ true);
        Deadline deadline = Deadline.read(request.frame());
        session.groups.whenAllowed(
                call.envelope(),
                GroupAccess.Use.CALL,
                rights -> answer(
                        request,
                        shared.calls.start(call.with(rights), deadline, session.sender.throttle()),
                        session.receiver.writer::writeIfRoom),
                request::fail);
    }

    void reply(Request request) {
        Frame frame = request.frame();
        frame.allowOnly(List.of("id", "data", "error"));
        ReplyError error = ReplyError.read(frame, shared.limits);
        String id = frame.text("id");
        if (id == null) {
            throw Refusal.missing("id");
        }
        CompletableFuture<RawJson> call = held.get(id);
        if (call == null) {
            throw Refusal.notFound("'id' names no call that this socket has yet to answer. It may have timed out.");
        }
        if (error == null) {
            call.complete(requireNonNull(frame.raw("data")));
        } else {
            call.completeExceptionally(error.refusal());
        }
        request.ok();
    }

    /** To a sender that it ignores, the peer looks offline. */
    CompletableFuture<RawJson> hand(String sender, Structure structure, long deadlineMs) {
        if (!handlers.handle(structure.prefix()) || session.receiver.ignored.hidesFrom(sender)) {
            throw Calls.noResponder(session.peer.id(), structure.prefix());
        }
        long leftMs = deadlineMs - ServiceClock.nowMs();
        if (leftMs <= 0) {
            throw Deadline.missedOnTheWay();
        }
        String id = Long.toString(++lastId, 36);
        byte[] frame =
                Json.frame("request", new Handed(id, sender, structure.prefix(), leftMs, deadlineMs, structure.data()));
        Lease lease = shared.held.tryLease(sender, HELD_BYTES);
        if (lease == null
                || !session.receiver.writer.writeIfRoom(
                        frame.length, () -> session.peer.socket().send(frame))) {
            Optional.ofNullable(lease).ifPresent(Lease::release);
            throw Refusal.tooMany("The target is too far behind to take the call. It has not started.");
        }
        CompletableFuture<RawJson> call = new CompletableFuture<>();
        Future<?> timer = shared.loop
                .eventLoop()
                .schedule(() -> call.completeExceptionally(Deadline.missed()), leftMs, MILLISECONDS);
        held.put(id, call);
        return call.whenComplete((data, failure) -> {
            held.remove(id);
            timer.cancel(false);
            lease.release();
        });
    }

    void close() {
        Refusal ended = Refusal.unavailable("The responder's socket ended. The call may have started.");
        List.copyOf(held.values()).forEach(call -> call.completeExceptionally(ended));
    }
}
