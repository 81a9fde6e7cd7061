package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.group.GroupPublisher;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** Sends transient messages. They leave from the gateway that got them, at once or not at all. Use it on the state loop. */
@Component
public final class Transients {
    private final Sending sending;
    private final PeerSockets sockets;
    private final GroupPublisher groups;
    private final Counter sent;

    Transients(Sending sending, PeerSockets sockets, GroupPublisher groups, MeterRegistry meters) {
        this.sending = sending;
        this.sockets = sockets;
        this.groups = groups;
        sent = meters.counter("shardwire.gateway.transient.sent");
    }

    /** Completes once the target's gateway, or the router, has the message. */
    public CompletableFuture<?> send(SendRequest request, ThrottleMode throttle) {
        Structure structure = sending.payAtOnce(request, throttle)
                .orElseThrow(() -> new Refusal(
                        429,
                        Outcome.QUEUE_FULL,
                        "This sender is over its throttle, and a transient message does not wait. Send fewer."));
        Envelope envelope = request.envelope();
        sent.increment();
        if (envelope.isForGroup()) {
            return groups.publishTransient(envelope, structure, request.replaces());
        }
        var message = new Outgoing(null, envelope.sender(), structure, envelope.priority(), null, request.replaces());
        return sockets.tell(
                envelope.target(),
                envelope.sender(),
                structure.data().bytes().length,
                socket -> socket.passTransient(message).thenRun(() -> {}));
    }
}
