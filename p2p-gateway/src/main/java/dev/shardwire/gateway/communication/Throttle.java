package dev.shardwire.gateway.communication;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One sender's queue, with ChatThrottleLib's fairness: busy priorities share the budget equally, and within a
 * priority the targets take turns, packet by packet. Messages of one target and priority finish in the order
 * offered. Not thread-safe.
 */
public final class Throttle<T extends Throttle.Item> {
    /** A message to send. */
    public interface Item {
        String target();

        Priority priority();
    }

    private static final class Queued<T> {
        final T item;
        final Transmission packets;
        int packetsSent;

        Queued(T item, Transmission packets) {
            this.item = item;
            this.packets = packets;
        }
    }

    private record Pipe<T>(String target, ArrayDeque<Queued<T>> messages) {}

    private static final class Share<T> {
        final Map<String, Pipe<T>> pipes = new HashMap<>();
        final ArrayDeque<Pipe<T>> turns = new ArrayDeque<>();
        long spent;
    }

    private final Map<Priority, Share<T>> shares = new EnumMap<>(Priority.class);
    private final ObjIntConsumer<T> onPacketsSent;
    private Rate rate;
    private double allowance;
    private long refilledAtNanos;
    private int queued;

    /** What the priority served last had spent. One that wakes up starts here, so idling earns it nothing. */
    private long level;

    /** @param onPacketsSent hears how many more packets of a message have passed */
    public Throttle(Rate rate, long nowNanos, ObjIntConsumer<T> onPacketsSent) {
        this.onPacketsSent = onPacketsSent;
        this.rate = rate;
        allowance = (double) rate.burstBytes();
        refilledAtNanos = nowNanos;
    }

    public void setRate(Rate newRate) {
        rate = newRate;
    }

    /** Returns true if the whole message passed at once; otherwise it is queued for {@link #drain}. */
    public boolean offer(T item, Transmission packets, long nowNanos) {
        refill(nowNanos);
        if (queued == 0 && pay(rate.costOf(packets))) {
            onPacketsSent.accept(item, packets.packetCount());
            return true;
        }
        Share<T> share = shares.computeIfAbsent(item.priority(), unused -> new Share<>());
        share.spent = Math.max(share.spent, level);
        Pipe<T> pipe = share.pipes.get(item.target());
        if (pipe == null) {
            pipe = new Pipe<>(item.target(), new ArrayDeque<>(2));
            share.pipes.put(item.target(), pipe);
            share.turns.add(pipe);
        }
        pipe.messages().add(new Queued<>(item, packets));
        queued++;
        return false;
    }

    /**
     * Charges for what cannot wait, unless the budget is spent. A queue keeps the allowance near nothing, so then this may
     * borrow a burst, which the queue waits for.
     */
    public boolean payAtOnce(Transmission packets, long nowNanos) {
        if (rate.isUnlimited()) {
            return true;
        }
        refill(nowNanos);
        boolean isAffordable = allowance > (queued == 0 ? 0.0 : (double) -rate.burstBytes());
        if (isAffordable) {
            allowance -= (double) rate.costOf(packets);
        }
        return isAffordable;
    }

    /** Sends the packets that the budget allows by now, and returns the messages whose last packet was among them. */
    public List<T> drain(long nowNanos) {
        refill(nowNanos);
        List<T> finished = new ArrayList<>();
        for (Share<T> share = neediest(); share != null; share = neediest()) {
            Pipe<T> pipe = share.turns.element();
            Queued<T> first = pipe.messages().element();
            int cost = first.packets.packetBytes(first.packetsSent) + rate.overheadBytes();
            if (!pay(cost)) {
                break;
            }
            level = share.spent;
            share.spent += cost;
            onPacketsSent.accept(first.item, 1);
            if (++first.packetsSent == first.packets.packetCount()) {
                finished.add(pipe.messages().remove().item);
                queued--;
            }
            share.turns.remove();
            if (pipe.messages().isEmpty()) {
                share.pipes.remove(pipe.target());
            } else {
                share.turns.add(pipe);
            }
        }
        return finished;
    }

    /** Removes and returns everything queued for this target. Costs little if there is nothing. */
    public List<T> cancel(String target) {
        boolean isQueued = shares.values().stream().anyMatch(share -> share.pipes.containsKey(target));
        return isQueued ? cancelIf(target::equals) : List.of();
    }

    /** Removes and returns everything queued for the targets that pass the test. */
    public List<T> cancelIf(Predicate<String> target) {
        List<T> cancelled = new ArrayList<>();
        for (Share<T> share : shares.values()) {
            for (Pipe<T> pipe : share.turns) {
                if (target.test(pipe.target())) {
                    share.pipes.remove(pipe.target());
                    pipe.messages().forEach(message -> cancelled.add(message.item));
                }
            }
            share.turns.removeIf(pipe -> target.test(pipe.target()));
        }
        queued -= cancelled.size();
        return cancelled;
    }

    /** Removes and returns a message that is far from its turn: the newest for a target of the least urgent priority. */
    public T cancelLast() {
        Share<T> share = shares.values().stream()
                .filter(busy -> !busy.turns.isEmpty())
                .reduce((earlier, later) -> later)
                .orElseThrow();
        Pipe<T> pipe = share.turns.getLast();
        T item = pipe.messages().removeLast().item;
        if (pipe.messages().isEmpty()) {
            share.turns.removeLast();
            share.pipes.remove(pipe.target());
        }
        queued--;
        return item;
    }

    public int queuedMessages() {
        return queued;
    }

    /** Whether a new throttle would behave the same, so that this one can be forgotten. */
    public boolean isRested(long nowNanos) {
        refill(nowNanos);
        return queued == 0 && (rate.isUnlimited() || allowance >= (double) rate.burstBytes());
    }

    private @Nullable Share<T> neediest() {
        Share<T> neediest = null;
        for (Share<T> share : shares.values()) {
            if (!share.turns.isEmpty() && (neediest == null || share.spent < neediest.spent)) {
                neediest = share;
            }
        }
        return neediest;
    }

    private boolean pay(long cost) {
        if (rate.isUnlimited()) {
            return true;
        }
        boolean affordable = allowance > (double) cost; // strictly, as in the original
        if (affordable) {
            allowance -= (double) cost;
        }
        return affordable;
    }

    private void refill(long nowNanos) {
        double earned = (nowNanos - refilledAtNanos) / 1e9 * rate.bytesPerSecond();
        allowance = Math.min((double) rate.burstBytes(), allowance + earned);
        refilledAtNanos = nowNanos;
    }
}
