package dev.shardwire.system.operations;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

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
        if (answer != Answer.REPEAT) {
            next++;
        }
    }

    void receive(int number) {
        received.add(number);
    }

    int acknowledgedCount() {
        return acknowledged.size();
    }

    void assertEachArrivedOnceInOrder() {
        List<Integer> promised = List.copyOf(acknowledged);
        Set<Integer> arrived = new HashSet<>();
        assertThat(received.stream().filter(number -> !arrived.add(number)).toList())
                .as("repeated in " + name)
                .isEmpty();
        assertThat(promised.stream().filter(number -> !arrived.contains(number)).toList())
                .as("lost in " + name)
                .isEmpty();
        assertThat(received.stream().filter(Set.copyOf(promised)::contains).toList())
                .as("order of " + name)
                .isSorted();
    }
}
