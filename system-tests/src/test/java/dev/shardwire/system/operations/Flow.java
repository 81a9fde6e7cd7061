package dev.shardwire.system.operations;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** The numbered messages of one sender to one receiver: which were acknowledged, and which arrived. */
final class Flow {
    /** What a sender learnt of one attempt. */
    enum Answer {
        ACKNOWLEDGED,
        REPEAT,
        /** The outcome will never be known, so the sender goes on to the next message. */
        UNKNOWN
    }

    interface Sender {
        Answer send(int number);
    }

    private final String name;
    private final Queue<Integer> acknowledged = new ConcurrentLinkedQueue<>();
    private final Queue<Integer> received = new ConcurrentLinkedQueue<>();
    /** For each gap, the last number that had arrived before it. */
    private final Queue<Integer> gaps = new ConcurrentLinkedQueue<>();

    private final AtomicInteger repeats = new AtomicInteger();
    private volatile int lastReceived = -1;
    private int next;

    Flow(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    void attempt(Sender sender) {
        Answer answer = sender.send(next);
        if (answer == Answer.ACKNOWLEDGED) {
            acknowledged.add(next);
        }
        if (answer == Answer.REPEAT) {
            repeats.incrementAndGet();
        } else {
            next++;
        }
    }

    void receive(int number) {
        received.add(number);
        lastReceived = number;
    }

    /** The receiver was told that it may have missed messages, which excuses those before the next that arrives. */
    void gap() {
        gaps.add(lastReceived);
    }

    int lastReceived() {
        return lastReceived;
    }

    int gapCount() {
        return gaps.size();
    }

    int repeatCount() {
        return repeats.get();
    }

    int acknowledgedCount() {
        return acknowledged.size();
    }

    void assertEachArrivedOnceInOrder() {
        List<Integer> promised = List.copyOf(acknowledged);
        NavigableSet<Integer> arrived = new TreeSet<>();
        assertThat(received.stream().filter(number -> !arrived.add(number)).toList())
                .as("repeated in " + name)
                .isEmpty();
        assertThat(promised.stream()
                        .filter(number -> !arrived.contains(number))
                        .filter(lost -> !gaps.contains(requireNonNullElse(arrived.lower(lost), -1)))
                        .toList())
                .as("lost in " + name)
                .isEmpty();
        assertThat(received.stream().filter(Set.copyOf(promised)::contains).toList())
                .as("order of " + name)
                .isSorted();
    }
}
