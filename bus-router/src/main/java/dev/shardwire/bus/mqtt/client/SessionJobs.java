package dev.shardwire.bus.mqtt.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packet;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.bus.worker.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The messages that a persistent session's private queue has kept for its subscriptions. */
final class SessionJobs extends QueueJobs {
    /** Only the session's next connection takes a job from this one. */
    private static final long NO_DEADLINE_MILLIS = Duration.ofDays(3650).toMillis();

    private static final int PREFETCH = 256;

    private final String queueId;
    private final Collection<Subscription> subscriptions;
    private final LogReader log;
    private final List<Runnable> afterPause = new ArrayList<>(0);
    private boolean isPaused;

    /** The position up to which jobs go before the retained values that some subscriptions await. */
    private long backlogEnd = Long.MAX_VALUE;

    /** @param subscriptions a view of the client's */
    SessionJobs(
            Context context, InFlight inFlight, String queueId, Collection<Subscription> subscriptions, LogReader log) {
        super(context, inFlight);
        this.queueId = queueId;
        this.subscriptions = subscriptions;
        this.log = log;
    }

    /** Has the queue collect for the subscriptions as they will be with these options. It is made when one first needs it. */
    CompletableFuture<?> collectFor(Function<Subscription, Packet.Options> options) {
        Set<String> patterns = new TreeSet<>();
        boolean isNeeded = context.replica().state().queues().withId(queueId) != null;
        for (Subscription one : subscriptions) {
            int qos = options.apply(one).qos();
            isNeeded |= qos > (one.filter.isShared() ? 1 : 0);
            if (qos > 0 && !one.filter.isShared()) {
                patterns.addAll(one.patterns);
            }
        }
        return isNeeded
                ? keep(queueId, context.session().name().queueName(), patterns)
                        .thenCompose(queue -> join(
                                queue,
                                NO_DEADLINE_MILLIS,
                                PREFETCH,
                                context.session().token()))
                : CompletableFuture.completedFuture(false);
    }

    /** While subscriptions change, it is not known which of them a job is for. */
    void pause() {
        isPaused = true;
    }

    void proceed() {
        isPaused = false;
        afterPause.forEach(this::whenDrained);
        afterPause.clear();
    }

    /** Sends the retained values that subscriptions await, once the queue is empty or has got past this position. */
    void afterBacklog(long position) {
        backlogEnd = position;
        ifJoined(Member::wake);
    }

    @Override
    public void emptied() {
        if (backlogEnd == Long.MAX_VALUE || context.output().isClosed()) {
            return;
        }
        backlogEnd = Long.MAX_VALUE;
        for (Subscription one : subscriptions) {
            if (one.awaitsBacklog) {
                one.awaitsBacklog = false;
                context.after(log.sendRetained(one, /* isNew= */ false), () -> {});
            }
        }
    }

    void close() {
        ifJoined(Member::leave);
    }

    @Override
    boolean deliver(Outgoing job) {
        Packets.Delivery earlier = inFlight.earlierDeliveryOf(job);
        Packets.Delivery delivery = earlier != null ? earlier : deliveryOf(job);
        if (delivery != null && !inFlight.send(job, delivery, new InFlight.Receipt(true, () -> handOver(job.id())))) {
            return false;
        }
        if (delivery == null || delivery.qos() == 0) {
            afterRun(() -> finish(job.id()));
        }
        return true;
    }

    @Override
    public boolean isFull() {
        return isPaused || log.isSendingRetained() || super.isFull();
    }

    @Override
    public void whenDrained(Runnable resume) {
        if (isPaused) {
            afterPause.add(resume);
        } else {
            log.afterRetained(() -> super.whenDrained(resume));
        }
    }

    /** Null if the client no longer wants it. Several subscriptions get one copy between them. */
    private Packets.@Nullable Delivery deliveryOf(Outgoing job) {
        int from = job.id().indexOf(StoredJob.FROM);
        if (from >= 0) {
            return deliveryFromShare(job, job.id().substring(from + 1));
        }
        long position = requireNonNull(Cursor.read(job.id())).position();
        if (position > backlogEnd) {
            afterRun(this::emptied);
        }
        return subscriptions.stream()
                .filter(one -> one.ownsJob(job, position) && one.wants(job, context))
                .map(one -> one.deliveryOf(job))
                .reduce(Packets.Delivery::with)
                .orElse(null);
    }

    /** No other member can get it any more, so it is sent even if the client has left the share. */
    private Packets.@Nullable Delivery deliveryFromShare(Outgoing job, String shareId) {
        return job.hasExpired(context.nowMillis())
                ? null
                : subscriptions.stream()
                        .filter(one -> one.share != null && one.share.id.equals(shareId))
                        .map(one -> one.deliveryOf(job))
                        .findAny()
                        .orElse(new Packets.Delivery(2, false, List.of()));
    }
}
