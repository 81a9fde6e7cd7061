package dev.shardwire.system.bus;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A publisher of 0, 1, 2 … and listeners that check that they get just that. */
final class Counting implements AutoCloseable {
    private static final int WINDOW = 500;

    private final AtomicInteger acknowledged = new AtomicInteger();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final BusClient client;
    private final String bus;
    private volatile int sent;
    private volatile boolean stopped;

    static final class Listener implements BusListener {
        private final List<String> surprises = new CopyOnWriteArrayList<>();
        private volatile int expected;

        @Override
        public void onMessage(Message message) {
            onNumber(message.data().as(Integer.class));
        }

        void onNumber(int number) {
            if (number != expected && surprises.size() < 10) {
                surprises.add(number + " instead of " + expected);
            }
            expected = number + 1;
        }

        @Override
        public void onGap() {
            surprises.add("gap");
        }

        void awaitExactly(int count) {
            Await.until(count + " messages", () -> expected >= count || !surprises.isEmpty());
            assertThat(surprises).isEmpty();
            assertThat(expected).isEqualTo(count);
        }
    }

    /** Publishes a little every millisecond, also while nothing is acknowledged. */
    Counting(BusClient client, String bus) {
        this.client = client;
        this.bus = bus;
        client.loop().execute(this::publishSome);
    }

    static Listener listen(BusClient client, String bus) {
        Listener listener = new Listener();
        client.subscribe(bus, "count", listener).ready().orTimeout(30, SECONDS).join();
        return listener;
    }

    void awaitProgress() {
        int goal = acknowledged.get() + 2 * WINDOW;
        Await.until("publishes to be acknowledged", () -> acknowledged.get() >= goal || !failures.isEmpty());
        assertThat(failures).isEmpty();
    }

    /** Stops, and returns how many were published once all are acknowledged. */
    int finish() {
        close();
        Await.until("the last acknowledgement", () -> acknowledged.get() + failures.size() == sent);
        assertThat(failures).isEmpty();
        return sent;
    }

    @Override
    public void close() {
        client.loop().submit(() -> stopped = true).syncUninterruptibly();
    }

    private void publishSome() {
        if (stopped) {
            return;
        }
        int last = Math.min(sent + 20, acknowledged.get() + WINDOW);
        for (int number = sent; number < last; number++) {
            sent = number + 1;
            client.publish(bus, "count", RawJson.of(number)).whenComplete((id, failure) -> {
                if (failure == null) {
                    acknowledged.incrementAndGet();
                } else {
                    failures.add(failure);
                }
            });
        }
        client.loop().schedule(this::publishSome, 1, TimeUnit.MILLISECONDS);
    }
}
