package dev.shardwire.gateway.group;

import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Subscription;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Gives a member a group's last messages. They are the retained values of its topic, and come through a subscription of their
 * own. That stays open until it has come as far as the group's, so nothing is missed between the two.
 */
final class HistoryRead implements BusListener {
    private record Kept(Message message, Lease lease) {}

    private final Groups groups;
    private final Joined joined;
    private final int count;
    private final Pool pool;
    private final String owner;
    private final Subscription subscription;
    private final Deque<Kept> last = new ArrayDeque<>();
    private final CompletableFuture<String> caughtUp = new CompletableFuture<>();

    private long bytesRead;
    private boolean isIncomplete;

    HistoryRead(Groups groups, Joined joined, int count, Pool pool, String owner) {
        this.groups = groups;
        this.joined = joined;
        this.count = count;
        this.pool = pool;
        this.owner = owner;
        subscription = groups.router().subscribeRetained(joined.group.busId(), Groups.TOPIC, this);
    }

    /** Completes once the member has them. */
    CompletableFuture<Void> deliver() {
        subscription.ready().whenComplete((accepted, failure) -> {
            if (failure != null) {
                caughtUp.completeExceptionally(failure);
            }
        });
        return groups.inTime(caughtUp)
                .whenComplete((cursor, failure) -> {
                    subscription.close();
                    last.forEach(kept -> kept.lease.release());
                    joined.membership.member().onHistoryRead(bytesRead);
                })
                .thenAccept(this::handOver);
    }

    @Override
    public void onMessage(Message message) {
        int bytes = message.data().bytes().length + PeerMessage.OVERHEAD_BYTES;
        bytesRead += bytes;
        if (message.kind() != Message.Kind.TRANSIENT && message.sender().equals(message.bus())) {
            if (message.kind() == Message.Kind.CLEARED) {
                forgetAll();
            } else {
                keep(message, bytes);
            }
        }
        if (message.kind() == Message.Kind.LOGGED) {
            finishSoon();
        }
    }

    @Override
    public void onRetainedEnd() {
        finishSoon();
    }

    @Override
    public void onGap() {
        forgetAll();
    }

    @Override
    public void onPartitionAway() {
        caughtUp.completeExceptionally(Group.partitionAway());
    }

    @Override
    public void onEnded(Refusal why) {
        caughtUp.completeExceptionally(why);
    }

    private void keep(Message message, int bytes) {
        if (last.size() == count) {
            last.remove().lease.release();
        }
        while (!last.isEmpty() && !pool.hasRoom(owner, bytes)) {
            last.remove().lease.release();
            isIncomplete = true;
        }
        Lease lease = pool.tryLease(owner, bytes);
        if (lease == null) {
            isIncomplete = true;
        } else {
            last.add(new Kept(message, lease));
        }
    }

    private void forgetAll() {
        last.forEach(kept -> kept.lease.release());
        last.clear();
        isIncomplete = false;
    }

    /** Queued, since the subscription's cursor moves only once its listener has returned. */
    private void finishSoon() {
        groups.router()
                .loop()
                .execute(() -> subscription
                        .cursor()
                        .filter(cursor -> !joined.group.isPast(cursor))
                        .ifPresent(caughtUp::complete));
    }

    private void handOver(String cursor) {
        if (!joined.membership.has(joined)) {
            return;
        }
        Member member = joined.membership.member();
        if (isIncomplete) {
            member.onGap(joined.path);
        }
        for (Kept kept : last) {
            Outgoing message = groups.read(kept.message);
            if (message != null && !member.onGroupMessage(message, /* isHistory= */ true)) {
                member.onGap(joined.path);
            }
        }
        if (joined.awaitsHistory) {
            joined.awaitsHistory = false;
            joined.historyEnd = cursor;
        }
    }
}
