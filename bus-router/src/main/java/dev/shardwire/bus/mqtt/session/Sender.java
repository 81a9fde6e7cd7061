package dev.shardwire.bus.mqtt.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.commit.PendingWrites;
import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.SessionStep;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.mqtt.mapping.Message;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Target;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Publishes one session's messages on its bus, in order. On the state loop. */
public final class Sender {
    private final Replica replica;
    private final Submission.Author author;
    private final PendingWrites pending;
    private final BusRef bus;
    private final long publisher;

    public Sender(Replica replica, SessionName name, Grant grant, PendingWrites pending) {
        this.replica = replica;
        this.pending = pending;
        author = new Submission.Author(name.subject(), grant);
        bus = new BusRef("bus", BusPath.root(name.busId()), name.busId());
        publisher = UUID.nameUUIDFromBytes(name.text().getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** What its messages carry, so that a subscription with No Local can tell them. */
    public long publisher() {
        return publisher;
    }

    /** Completes once it is in the log. After one whose outcome is unknown, it logs no more. */
    public CompletableFuture<?> log(Message message, @Nullable SessionStep step) {
        return log(message.asPublish(bus, publisher, nowMillis(), step));
    }

    /** It takes no size from its data, since nobody would be left to hear that a bus is congested. */
    CompletableFuture<?> logWill(Message will, @Nullable SessionStep step) {
        Publish publish = will.asPublish(bus, publisher, nowMillis(), step);
        return log(publish.size() > 0 ? publish : publish.real());
    }

    private CompletableFuture<?> log(Publish publish) {
        return replica.committer().publish(List.of(publish), author, pending).whenComplete((ids, failure) -> {
            if (failure instanceof Refusal why && why.isUnavailable()) {
                pending.interrupt();
            }
        });
    }

    /** Completes once it has left this router's hands. */
    public CompletableFuture<?> relay(Message message) {
        Publish publish = message.asPublish(bus, publisher, nowMillis(), null);
        Target target = replica.relay().target(publish.address(), author.grant());
        if (target.simulates(publish)) {
            return log(publish);
        }
        var unstored = new TransientMessage(target.envelope(), author.attributesOf(publish), null, publish.data());
        var sent = new CompletableFuture<Boolean>();
        replica.relay().publish(target, unstored, () -> sent.complete(true));
        return sent;
    }

    private long nowMillis() {
        return replica.redis().nowMicros() / 1000;
    }
}
