package dev.shardwire.gateway.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.call.Calls;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Intake;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.gateway.routing.Transients;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.wire.json.RawJson;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** Starts the posts that need no queue, and so no home: transient messages and calls. Use it on the state loop. */
@Component
record Unqueued(HostingView hosting, Intake intake, Transients transients, Calls calls) {
    CompletableFuture<?> sendTransient(SendRequest request) {
        return throttleOf(request).thenCompose(throttle -> transients.send(request, throttle));
    }

    CompletableFuture<RawJson> call(SendRequest request, Deadline deadline) {
        return throttleOf(request).thenCompose(throttle -> calls.start(request, deadline, throttle));
    }

    private CompletableFuture<ThrottleMode> throttleOf(SendRequest request) {
        Envelope envelope = request.envelope();
        intake.takeOrRefuse(
                envelope.sender(), envelope.rights(), request.structure().data().bytes().length);
        return hosting.find(envelope.sender())
                .thenApply(found -> requireNonNullElse(found.throttle(), ThrottleMode.DEFAULT));
    }
}
