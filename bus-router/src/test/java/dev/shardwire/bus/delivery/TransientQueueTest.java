package dev.shardwire.bus.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.Scenario;
import dev.shardwire.bus.delivery.TransientFanOut.Loss;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransientQueueTest {
    private static final int POOL_BYTES = 1 << 20;
    private static final int MESSAGES = 5000;
    private static final int SLOTS = 20;
    private static final BusPath BUS = new BusPath("/A");
    private static final Envelope ENVELOPE = new Envelope("t", BUS, 0, new Audience.Subtree(BUS));

    private final Scenario scenario = new Scenario(1 << 24, "/A");
    private final Pool pool = new MemoryBudget(0, made -> {}).pool("transient", POOL_BYTES);
    private final List<Loss> losses = new ArrayList<>();
    private final TransientFanOut fanOut = new TransientFanOut(scenario.dispatcher(), pool, losses::add);
    private final SlowOutlet outlet = new SlowOutlet();
    private final Subscriber subscriber = new Subscriber(scenario.dispatcher(), outlet, Grant.EVERYTHING);

    private record Heard(int number, TransientMessage.Slot slot, long skipped) {}

    TransientQueueTest() {
        subscriber.subscribe(
                "s", ">", scenario.bus("/A"), Start.now(scenario.dispatcher().state()));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aSlowReaderGetsMessagesInOrderAndTheLastOfEachSlotAndEveryLossIsCounted(int seed) {
        var random = new Random(seed);
        Map<TransientMessage.Slot, Long> sent = new HashMap<>();
        for (int number = 0; number < MESSAGES; number++) {
            var slot = random.nextBoolean()
                    ? null
                    : new TransientMessage.Slot("p" + random.nextInt(2), "s" + random.nextInt(SLOTS));
            if (slot != null) {
                sent.merge(slot, 1L, Long::sum);
            }
            send(number, slot, random.nextInt(2000));
            if (random.nextInt(400) == 0) {
                outlet.write();
            }
            assertThat(pool.usedBytes()).isLessThan(POOL_BYTES);
            assertThat(outlet.memory.heldBytes()).isLessThan(2 * outlet.transientBytes());
        }
        outlet.writeAll();

        assertThat(outlet.heard).extracting(Heard::number).isSorted().doesNotHaveDuplicates();
        assertThat(outlet.heard.stream()
                        .filter(heard -> heard.slot != null)
                        .collect(Collectors.toMap(Heard::slot, heard -> heard.skipped + 1, Long::sum)))
                .isEqualTo(sent);
        assertThat(losses).contains(Loss.REPLACED, Loss.SLOW_READER).hasSize(MESSAGES - outlet.heard.size());
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void slotsAreBoundedAndOneThatWasDroppedTellsItsNextMessage() {
        for (int number = 0; number < 400; number++) {
            send(number, new TransientMessage.Slot("p", "s" + number), 1000);
        }
        outlet.writeAll();
        int lost = IntStream.range(0, 400)
                .filter(n -> outlet.heard.get(n).number != n)
                .findFirst()
                .orElseThrow();
        var slot = new TransientMessage.Slot("p", "s" + lost);
        send(400, slot, 0);
        assertThat(outlet.heard).endsWith(new Heard(400, slot, 1));

        for (int number = 0; number < 50_000; number++) {
            send(number, new TransientMessage.Slot("p", "other" + number), 100);
            assertThat(pool.usedBytes()).isLessThan(POOL_BYTES);
        }
        subscriber.close();
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void nothingFollowsAnUnsubscribe() {
        IntStream.range(0, 100).forEach(number -> send(number, null, 2000));
        int before = outlet.heard.size();
        assertThat(pool.usedBytes()).isPositive();
        subscriber.unsubscribe("s");
        outlet.writeAll();
        assertThat(outlet.heard).hasSize(before);
        assertThat(pool.usedBytes()).isZero();
    }

    private void send(int number, TransientMessage.Slot slot, int moreBytes) {
        byte[] data =
                ByteBuffer.allocate(Integer.BYTES + moreBytes).putInt(number).array();
        fanOut.deliver(new TransientMessage(ENVELOPE, Attributes.NONE, slot, data));
    }

    /** Holds all that it is given until the test lets it write. */
    private final class SlowOutlet implements Outlet, Outlet.Sink {
        final ReaderMemory memory = scenario.dispatcher().memoryFor(null);
        final List<Heard> heard = new ArrayList<>();
        private Runnable resume;

        void write() {
            memory.endRun().run();
            Runnable waiting = resume;
            resume = null;
            if (waiting != null) {
                waiting.run();
            }
        }

        void writeAll() {
            while (resume != null || memory.heldBytes() > 0) {
                write();
            }
        }

        @Override
        public boolean offer(TransientMessage message, long skipped) {
            return memory.take(0, message.data())
                    && heard.add(new Heard(ByteBuffer.wrap(message.data()).getInt(), message.slot(), skipped));
        }

        @Override
        public boolean offer(OutgoingMessage message) {
            throw new AssertionError("Nothing was logged");
        }

        @Override
        public long transientBytes() {
            return 100_000;
        }

        @Override
        public Sink open(String sub, BusPath bus) {
            return this;
        }

        @Override
        public ReaderMemory memory() {
            return memory;
        }

        @Override
        public boolean isFull() {
            return false;
        }

        @Override
        public void gap(String sub, Cursor cursor) {}

        @Override
        public boolean cursor(String sub, Cursor cursor) {
            return true;
        }

        @Override
        public void ended(String sub, Refusal why) {}

        @Override
        public void flush() {}

        @Override
        public void whenDrained(Runnable then) {
            resume = then;
        }

        @Override
        public void overtaken() {
            throw new AssertionError("The reader was closed");
        }
    }
}
