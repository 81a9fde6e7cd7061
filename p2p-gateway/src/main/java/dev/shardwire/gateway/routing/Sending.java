package dev.shardwire.gateway.routing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.gateway.delivery.Queues;
import dev.shardwire.gateway.delivery.SendRequest;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.delivery.Transfer;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Sends from this gateway: runs the {@link Dispatcher} on the state loop, until the gateway stops. */
@Component
public final class Sending {
    private static final int TICK_MILLIS = 10;

    private final StateLoop loop;
    private final StructureLayer structures;
    private final Dispatcher dispatcher;
    private final Queues queues;
    private final DeliveryMeters meters;
    private final PrintLog printLog;
    private final Rate defaultRate;
    private int passedOn;
    private boolean ticking;
    private boolean stopping;

    Sending(
            StateLoop loop,
            StructureLayer structures,
            Dispatcher dispatcher,
            Queues queues,
            DeliveryMeters meters,
            GatewaySettings settings) {
        this.loop = loop;
        this.structures = structures;
        this.dispatcher = dispatcher;
        this.queues = queues;
        this.meters = meters;
        printLog = new PrintLog(loop);
        defaultRate = settings.throttle().rate();
    }

    public Transfer send(SendRequest request, ThrottleMode throttle, long latestStamp) {
        return send(request.envelope(), Contents.of(request.structure(), structures), throttle, latestStamp);
    }

    public Transfer send(Envelope envelope, Contents contents, ThrottleMode throttle, long latestStamp) {
        requireRunning();
        Rate rate = throttle.applyTo(envelope.rights().rateOr(defaultRate));
        Transfer transfer = dispatcher.send(envelope, contents, rate, latestStamp);
        if (envelope.via() == Interface.PRINT) {
            transfer.outcome().thenAccept(status -> printLog.print(envelope.sender(), status));
        }
        meters.accepted(transfer);
        keepTicking();
        return transfer;
    }

    /** Checks a transient message or a call, and charges for it. Empty if its sender's budget is spent. */
    public Optional<Structure> payAtOnce(SendRequest request, ThrottleMode throttle) {
        requireRunning();
        Envelope envelope = request.envelope();
        Contents contents = Contents.of(request.structure(), structures);
        Rate rate = throttle.applyTo(envelope.rights().rateOr(defaultRate));
        return dispatcher.payAtOnce(envelope.sender(), contents, rate)
                ? Optional.of(contents.structure())
                : Optional.empty();
    }

    /** Has another gateway send, and counts that as unfinished work of this one. */
    CompletableFuture<MessageStatus> passOn(Supplier<CompletableFuture<MessageStatus>> request) {
        requireRunning();
        passedOn++;
        return request.get().whenComplete((status, failure) -> passedOn--);
    }

    void refuseNewMessages() {
        stopping = true;
    }

    boolean isIdle() {
        return dispatcher.unfinished() == 0 && passedOn == 0;
    }

    private void requireRunning() {
        if (stopping) {
            throw Refusal.unavailable("The gateway is stopping, and did not take this message. Send it again.");
        }
    }

    private void keepTicking() {
        if (!ticking && !queues.isEmpty()) {
            ticking = true;
            loop.eventLoop().schedule(this::tick, TICK_MILLIS, MILLISECONDS);
        }
    }

    private void tick() {
        ticking = false;
        keepTicking();
        dispatcher.tick();
    }
}
