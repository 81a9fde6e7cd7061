package dev.shardwire.gateway.communication;

import static dev.shardwire.gateway.communication.Priority.ALERT;
import static dev.shardwire.gateway.communication.Priority.BULK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shardwire.gateway.Vectors;
import dev.shardwire.gateway.packet.Cut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ThrottleTest {
    @Test
    void whatCannotWaitKeepsToTheRateAndMayBorrowFromAQueue() {
        record Bulk(String target, Priority priority) implements Throttle.Item {}
        Transmission update = new Cut(97, 245);
        for (boolean hasQueue : List.of(false, true)) {
            Throttle<Bulk> throttle = new Throttle<>(Rate.of(10_000), 0, (item, packets) -> {});
            if (hasQueue) {
                throttle.offer(new Bulk("bo", Priority.BULK), new Cut(1 << 20, 245), 0);
            }
            long passedBytes = 0;
            for (long millis = 0; millis < 10_000; millis++) {
                throttle.drain(millis * 1_000_000);
                passedBytes += throttle.payAtOnce(update, millis * 1_000_000) ? update.totalBytes() : 0;
            }
            assertThat(passedBytes).isBetween(109_000L, 111_000L);
        }
    }

    private static final JsonNode ORIGINAL = Vectors.EXACT.readTree(Vectors.text("throttle.json"));
    private static final int PACKET_BYTES = ORIGINAL.at("/setup/packetBytes").asInt();

    /** The original wakes on every fifth frame of sixty a second. */
    private static final long TICK_NANOS = 1_000_000_000L / 12;

    private final List<String> sent = new ArrayList<>();
    private Throttle<Transfer> throttle = new Throttle<>(Rate.WOW, 0, Transfer::addPacketsSent);
    private long now;

    @Test
    void theRateAndAPacketsCostAreTheOriginals() {
        JsonNode constants = ORIGINAL.get("constants");
        assertThat(Rate.WOW)
                .isEqualTo(new Rate(
                        constants.get("costPerSecond").asInt(),
                        constants.get("burstCost").asInt(),
                        constants.get("overheadPerPacket").asInt()));
        for (JsonNode measured : ORIGINAL.at("/cost/measured")) {
            Run packet = new Run(1, measured.get("packetBytes").asInt());
            assertThat(Rate.WOW.costOf(packet)).isEqualTo(measured.get("cost").asLong());
        }
    }

    @Test
    void anIdleSenderBurstsAndThenKeepsThePace() {
        JsonNode burst = ORIGINAL.get("burstAfterIdle");
        now = burst.get("idleSeconds").asLong() * 1_000_000_000;
        long start = now;
        Transfer transfer = offer("one", BULK, 100, PACKET_BYTES);
        assertThat(transfer.packetsSent())
                .isEqualTo(burst.get("packetsSentAtOnce").asInt());
        for (JsonNode due : burst.get("nextPacketsAtSeconds")) {
            tickUntilSent(sent.size() + 1);
            assertThat((now - start) / 1e9).isCloseTo(due.asDouble(), within(0.001));
        }
    }

    @Test
    void theAllowanceMustExceedTheCost() {
        assertThat(offer("one", BULK, 20, 160).packetsSent())
                .isEqualTo(ORIGINAL.at("/burstAfterIdle/packetsSentAtOnceWhenEachCosts200")
                        .asInt());
    }

    @Test
    void busyPrioritiesGetTheOriginalsShares() {
        for (JsonNode state : ORIGINAL.get("steadyState")) {
            throttle = new Throttle<>(Rate.WOW, now, Transfer::addPacketsSent);
            Map<String, Transfer> transfers = new HashMap<>();
            for (String priority : state.get("perPriority").propertyNames()) {
                transfers.put(priority, offer("one", Priority.valueOf(priority), 10_000, PACKET_BYTES));
            }
            run(ORIGINAL.at("/setup/warmUpSeconds").asInt());
            Map<String, Integer> before = new HashMap<>();
            transfers.forEach((priority, transfer) -> before.put(priority, transfer.packetsSent()));
            run(ORIGINAL.at("/setup/measuredSeconds").asInt());
            // A window's ends may fall either side of a packet.
            transfers.forEach((priority, transfer) -> assertThat(transfer.packetsSent() - before.get(priority))
                    .isCloseTo(state.at("/perPriority/" + priority + "/packets").asInt(), within(1)));
        }
    }

    @Test
    void sharesAreOfBytesNotPacketsAndIdlingSavesNothingUp() {
        Transfer bulk = offer("one", BULK, 10_000, 248);
        run(100);
        int before = bulk.packetsSent();
        Transfer alert = offer("one", ALERT, 10_000, 32);
        run(100);
        assertThat(alert.packetsSent()).isCloseTo(4 * (bulk.packetsSent() - before), within(8));
    }

    @Test
    void targetsTakeTurnsPacketByPacket() {
        spendBurst();
        List.of("one", "two", "three").forEach(target -> offer(target, BULK, 4, PACKET_BYTES));
        tickUntilSent(12);
        for (String recording : List.of("v23Default", "v32QueueNamePerDestination")) {
            assertThat(sent)
                    .isEqualTo(ORIGINAL.at("/roundRobin/" + recording)
                            .valueStream()
                            .map(JsonNode::asString)
                            .toList());
        }
    }

    @Test
    void anAlertOvertakesTransfersToFiftyTargetsAndNoneStarves() {
        spendBurst();
        List<Transfer> transfers = IntStream.range(0, 50)
                .mapToObj(i -> offer("t" + i, BULK, 100, PACKET_BYTES))
                .toList();
        tickUntilSent(70);
        offer("alarm", ALERT, 1, PACKET_BYTES);
        tickUntilSent(151);
        assertThat(sent.indexOf("alarm")).isEqualTo(70);
        assertThat(transfers).allMatch(transfer -> transfer.packetsSent() == 3);
    }

    @Test
    void aSmallMessageWaitsForALargeOneOfItsOwnTargetAndPriority() {
        Transfer large = offer("one", BULK, 20, PACKET_BYTES);
        Transfer small = offer("one", BULK, 1, 4);
        assertThat(throttle.drain(60_000_000_000L)).containsExactly(large, small);
    }

    @Test
    void cancellingATargetFreesItsMessagesOfEveryPriorityAndNoOthers() {
        spendBurst();
        Transfer first = offer("gone", BULK, 5, PACKET_BYTES);
        Transfer second = offer("gone", ALERT, 5, PACKET_BYTES);
        offer("stays", BULK, 2, PACKET_BYTES);
        assertThat(throttle.cancel("gone")).containsExactlyInAnyOrder(first, second);
        run(10);
        assertThat(sent).containsExactly("stays", "stays");
        assertThat(throttle.isRested(now)).isTrue();
    }

    private void spendBurst() {
        offer("elsewhere", BULK, 13, PACKET_BYTES);
        sent.clear();
    }

    @Test
    void cancellingSeveralTargetsLeavesTheOthersToFinish() {
        Transfer guild = offer("/guild", BULK, 100, PACKET_BYTES);
        Transfer raid = offer("/raid", Priority.ALERT, 100, PACKET_BYTES);
        Transfer peer = offer("bo", BULK, 5, PACKET_BYTES);

        assertThat(throttle.cancelIf(target -> target.startsWith("/"))).containsExactlyInAnyOrder(guild, raid);
        Transfer again = offer("/guild", BULK, 5, PACKET_BYTES);
        run(10);

        assertThat(List.of(peer, again)).allMatch(transfer -> transfer.packetsSent() == 5);
        assertThat(throttle.queuedMessages()).isZero();
    }

    private Transfer offer(String target, Priority priority, int packets, int bytesEach) {
        Transfer transfer = new Transfer(target, priority, new Run(packets, bytesEach));
        throttle.offer(transfer, transfer.packets, now);
        throttle.drain(now);
        return transfer;
    }

    private void run(int seconds) {
        for (int i = 0; i < seconds * 12; i++) {
            tick();
        }
    }

    private void tickUntilSent(int packets) {
        while (sent.size() < packets) {
            assertThat(throttle.queuedMessages()).isPositive();
            tick();
        }
    }

    private void tick() {
        now += TICK_NANOS;
        throttle.drain(now);
    }

    private record Run(int packetCount, int bytesEach) implements Transmission {
        @Override
        public int packetBytes(int index) {
            return bytesEach;
        }

        @Override
        public int totalBytes() {
            return packetCount * bytesEach;
        }
    }

    private final class Transfer implements Throttle.Item {
        private final String target;
        private final Priority priority;
        private final Run packets;
        private int packetsSent;

        Transfer(String target, Priority priority, Run packets) {
            this.target = target;
            this.priority = priority;
            this.packets = packets;
        }

        @Override
        public String target() {
            return target;
        }

        @Override
        public Priority priority() {
            return priority;
        }

        int packetsSent() {
            return packetsSent;
        }

        void addPacketsSent(int count) {
            packetsSent += count;
            IntStream.range(0, count).forEach(i -> sent.add(target));
        }
    }
}
