package dev.shardwire.system.operations;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps senders and receivers going in the background, and collects whatever goes wrong for them. */
final class Traffic implements AutoCloseable {
    private static final int PAUSE_MILLIS = 5;
    /** At the calm pace a step runs only on every such turn, which leaves a starting JVM the processor. */
    private static final int CALM_TURNS = 40;

    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(12);
    private final Map<String, Flow> flows = new ConcurrentHashMap<>();
    private final List<Future<?>> senders = new ArrayList<>();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private volatile boolean brisk;

    /** Calls a service's replicas in turn, as a load balancer does. */
    static final class Balancer {
        private final List<Service> replicas;
        private final String token;
        private final AtomicInteger turn = new AtomicInteger();

        Balancer(List<Service> replicas, String token) {
            this.replicas = replicas;
            this.token = token;
        }

        /** Empty if the replica was away. */
        Optional<Reply> send(String method, String path, Object body) {
            Service replica = replicas.get(turn.getAndIncrement() % replicas.size());
            try {
                return Optional.of(replica.http().token(token).send(method, path, body));
            } catch (UncheckedIOException away) {
                return Optional.empty();
            }
        }
    }

    Flow flow(String name) {
        return flows.computeIfAbsent(name, Flow::new);
    }

    List<Flow> flows() {
        return List.copyOf(flows.values());
    }

    void keepSending(String name, Flow.Sender sender) {
        Flow flow = flow(name);
        senders.add(repeat(() -> flow.attempt(sender)));
    }

    Future<?> repeat(Runnable step) {
        var turns = new AtomicInteger();
        Runnable recorded = () -> {
            try {
                if (brisk || turns.getAndIncrement() % CALM_TURNS == 0) {
                    step.run();
                }
            } catch (RuntimeException | AssertionError e) {
                faults.add(e);
                throw e;
            }
        };
        return threads.scheduleWithFixedDelay(recorded, 0, PAUSE_MILLIS, MILLISECONDS);
    }

    /** Raises the pace meanwhile, so that requests are in flight at the moment that matters. */
    void brisklyDuring(Runnable action) {
        brisk = true;
        action.run();
        brisk = false;
    }

    void fault(String what) {
        faults.add(new AssertionError(what));
    }

    /** Waits until every flow has moved on, which shows that none has been stuck since the last call. */
    void awaitProgress() {
        Map<Flow, Integer> goals = new ConcurrentHashMap<>();
        flows.values().forEach(flow -> goals.put(flow, flow.acknowledgedCount() + 5));
        goals.forEach((flow, goal) -> until(flow.name() + " to move on", () -> flow.acknowledgedCount() >= goal));
    }

    /** Fails as soon as anything goes wrong for the senders or receivers. */
    void until(String what, Callable<Boolean> condition) {
        await(what)
                .pollDelay(0, SECONDS)
                .pollInterval(PAUSE_MILLIS, MILLISECONDS)
                .atMost(30, SECONDS)
                .failFast(this::assertNoFault)
                .until(condition);
    }

    void stopSendingAndVerify() {
        senders.forEach(sender -> sender.cancel(false));
        await().atMost(20, SECONDS).untilAsserted(() -> flows.values().forEach(Flow::assertEachArrivedOnceInOrder));
        assertNoFault();
        flows.values().forEach(flow -> System.out.println(flow.name() + ": " + flow.acknowledgedCount() + " messages"));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void assertNoFault() {
        assertThat(faults).isEmpty();
    }
}
