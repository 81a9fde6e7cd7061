package dev.shardwire.naming.simulation;

import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Simulated time, and the one source of chance. */
final class Timeline {
    private record Event(long atMs, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atMs != other.atMs ? Long.compare(atMs, other.atMs) : Long.compare(order, other.order);
        }
    }

    private final Queue<Event> events = new PriorityQueue<>();
    private final Random random;
    private long nowMs;
    private long order;

    Timeline(long seed) {
        random = new Random(seed);
    }

    long nowMs() {
        return nowMs;
    }

    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void after(long delayMs, Runnable action) {
        events.add(new Event(nowMs + delayMs, order++, action));
    }

    void every(long periodMs, BooleanSupplier goOn, Runnable action) {
        after(periodMs, () -> {
            if (goOn.getAsBoolean()) {
                action.run();
                every(periodMs, goOn, action);
            }
        });
    }

    void runFor(long durationMs) {
        long endMs = nowMs + durationMs;
        while (!events.isEmpty() && events.element().atMs() <= endMs) {
            Event next = events.remove();
            nowMs = next.atMs();
            next.action().run();
        }
        nowMs = endMs;
    }

    /** One direction of a connection: it delays what it carries, and keeps the order. */
    final class Wire {
        private long freeAtMs;

        void carry(Runnable arrival) {
            freeAtMs = Math.max(freeAtMs, nowMs + between(0, 15));
            after(freeAtMs - nowMs, arrival);
        }
    }
}
