package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.worker.Member;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The logged messages that a shared subscription deals to this member. */
final class ShareJobs extends QueueJobs {
    /** For so long, a dead router's members keep their jobs. Those of a live one keep them until they are acknowledged. */
    private static final Duration ACK_TIME = Duration.ofSeconds(6);

    private static final int PREFETCH = 32;

    final String id;
    private final Subscription subscription;
    private final @Nullable SessionJobs own;
    private @Nullable Future<?> extensions;

    /** @param own null unless the session is persistent */
    ShareJobs(Context context, InFlight inFlight, String id, Subscription subscription, @Nullable SessionJobs own) {
        super(context, inFlight);
        this.id = id;
        this.subscription = subscription;
        this.own = own;
    }

    CompletableFuture<?> start() {
        return keep(id, subscription.filter.queueName(), subscription.patterns).thenCompose(queue -> {
            CompletableFuture<Member> joined = join(queue, ACK_TIME.toMillis(), PREFETCH, "");
            extensions = context.shared().loop().every(ACK_TIME.dividedBy(3), () -> ifJoined(Member::extendAll));
            return joined;
        });
    }

    /** What it holds goes to the other members. */
    void close() {
        ifJoined(Member::leave);
        if (extensions != null) {
            extensions.cancel(false);
        }
    }

    @Override
    boolean deliver(Outgoing job) {
        Packets.Delivery delivery = subscription.deliveryOf(job);
        boolean isWanted = subscription.wants(job, context);
        if (isWanted && delivery.qos() == 1) {
            return inFlight.send(job, delivery, new InFlight.Receipt(false, () -> {
                finish(job.id());
                return "";
            }));
        } else if (isWanted && delivery.qos() == 2) {
            return own != null ? adopt(job, own) : sendOnceAcknowledged(job, delivery);
        } else if (isWanted && !inFlight.send(job, delivery, InFlight.Receipt.NONE)) {
            return false;
        }
        afterRun(() -> finish(job.id()));
        return true;
    }

    /** What it takes for a session that is held up would be kept from the other members. */
    @Override
    public boolean isFull() {
        return own != null ? own.isFull() : super.isFull();
    }

    @Override
    public void whenDrained(Runnable resume) {
        if (own != null) {
            own.whenDrained(resume);
        } else {
            super.whenDrained(resume);
        }
    }

    /** QoS 2 is never reassigned, so it leaves the share before it is sent. */
    private boolean adopt(Outgoing job, SessionJobs into) {
        afterRun(() ->
                context.after(context.session().adopt(id, handOver(job.id())), () -> into.ifJoined(Member::wake)));
        return true;
    }

    /** The same for a session that ends with its connection. */
    private boolean sendOnceAcknowledged(Outgoing job, Packets.Delivery delivery) {
        Output.Hold hold = context.output().hold();
        boolean isSent = inFlight.send(job, delivery, InFlight.Receipt.NONE);
        afterRun(isSent ? () -> context.after(acknowledge(job.id()), hold::release) : hold::release);
        return isSent;
    }
}
