package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Intake;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.gateway.routing.HomeLanes;
import dev.shardwire.gateway.routing.Homes;
import dev.shardwire.gateway.routing.Sending;
import dev.shardwire.gateway.routing.SocketStamps;
import dev.shardwire.gateway.routing.Transients;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.socket.Request;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.springframework.stereotype.Component;

/**
 * What one socket sends. Each message is stamped here, and goes to the gateway that its sender's messages leave from.
 *
 * @param lanes the read window bounds the sends that wait in them
 */
record SocketSender(
        ConnectedPeer peer,
        SocketStamps stamps,
        HomeLanes lanes,
        StateLoop loop,
        Intake intake,
        PeerAccess access,
        HostingView hosting,
        Homes homes,
        Sending sending,
        Transients transients) {
    @Component
    record Factory(
            StateLoop loop,
            StampClock clock,
            Intake intake,
            PeerAccess access,
            HostingView hosting,
            Homes homes,
            Sending sending,
            Transients transients) {
        SocketSender of(ConnectedPeer peer) {
            HomeLanes lanes = new HomeLanes(() -> homes.homeOf(peer.id()));
            return new SocketSender(
                    peer, new SocketStamps(clock), lanes, loop, intake, access, hosting, homes, sending, transients);
        }
    }

    /** So that a flood of small messages does not take a timer each. */
    private static final long MIN_PAUSE_NANOS = 10_000_000;

    /** Counts a message, and keeps the socket's next requests back if it is far over its throttle. */
    void takeIn(long bytes) {
        long pauseNanos = intake.take(peer.id(), access.rightsOf(peer.client().caller()), bytes);
        if (pauseNanos > 0) {
            peer.client().hold();
            loop.eventLoop().schedule(peer.client()::release, Math.max(pauseNanos, MIN_PAUSE_NANOS), NANOSECONDS);
        }
    }

    /** Answers the frame with the message's outcome. */
    void sendObject(Request frame, SendRequest request) {
        if (request.isTransient()) {
            sendTransient(frame, request);
        } else {
            stamp(stamp -> lanes.add(
                    request.envelope().stream(), (home, onEnd) -> sendAndAnswer(frame, request, home, stamp, onEnd)));
        }
    }

    boolean isOverdrawn() {
        return intake.isOverdrawn(peer.id(), access.rightsOf(peer.client().caller()));
    }

    ThrottleMode throttle() {
        return hosting.throttleOf(peer.id()) == ThrottleMode.WOW ? ThrottleMode.WOW : peer.throttle();
    }

    /** A packet peer is never hosted, so its messages leave from here. Throws a Refusal if this one is not accepted. */
    Transfer sendPackets(Envelope envelope, Contents contents, long stamp) {
        return sending.send(envelope, contents, peer.throttle(), stamp);
    }

    /** Runs a send with its stamp: at once, or after a short wait if this gateway has just stood still. */
    void stamp(LongConsumer send) {
        if (stamps.needsCheck()) {
            peer.client().hold();
            stampAfterCheck(send);
        } else {
            send.accept(stamps.next());
        }
    }

    private void sendTransient(Request frame, SendRequest request) {
        frame.answerWhenDone(transients.send(request, throttle()));
        // Waiting for the router slows this socket's reading. Waiting for one peer's gateway must not.
        if (!request.envelope().isForGroup()) {
            frame.accepted();
        }
    }

    private void stampAfterCheck(LongConsumer send) {
        Runnable waited = () -> {
            if (stamps.endCheck(peer.socket().isOpen())) {
                peer.client().release();
                send.accept(stamps.next());
            } else {
                stampAfterCheck(send);
            }
        };
        loop.eventLoop().schedule(waited, SocketStamps.CHECK_MICROS, TimeUnit.MICROSECONDS);
    }

    private void sendAndAnswer(Request frame, SendRequest request, Optional<URI> home, long stamp, Runnable onEnd) {
        // The callback outlives the data's lease, so it must not hold the request.
        String target = request.envelope().target();
        CompletableFuture<MessageStatus> outcome;
        try {
            outcome = send(frame, request, home, stamp);
        } catch (RuntimeException e) {
            outcome = CompletableFuture.failedFuture(e);
        }
        outcome.whenComplete((status, failure) -> {
            try {
                if (failure == null) {
                    frame.ok(status.toJson());
                } else {
                    frame.fail(failure, Map.of("target", target));
                }
            } finally {
                onEnd.run();
            }
        });
    }

    private CompletableFuture<MessageStatus> send(Request frame, SendRequest request, Optional<URI> home, long stamp) {
        ThrottleMode throttle = throttle();
        if (home.isPresent()) {
            frame.accepted();
            return homes.sendThrough(home.get(), new Post(request, throttle, stamp, null));
        }
        Transfer transfer = sending.send(request, throttle, stamp);
        Envelope envelope = request.envelope();
        // Waiting for Redis or the router slows this socket's reading. Waiting for a throttle or a peer must not.
        if (transfer.isQueued()) {
            frame.accepted();
        } else if (!envelope.isForGroup()) {
            hosting.find(envelope.target()).thenAccept(target -> {
                if (target.throttle() == null) {
                    frame.accepted();
                }
            });
        }
        return transfer.outcome();
    }
}
