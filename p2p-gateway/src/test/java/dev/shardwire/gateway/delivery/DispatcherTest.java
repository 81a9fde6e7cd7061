package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DispatcherTest extends DispatcherScenario {
    @Test
    void aTargetThatLeavesFailsEachMessageOnceAndFreesItsPackets() {
        world.moveTo(world.first);
        world.learn();
        List<Transfer> transfers = List.of(send(20_000, Rate.WOW), send(20_000, Rate.WOW), send(10, Rate.WOW));
        assertThat(transfers.get(0).status().packetsSent()).isEqualTo(13);

        world.moveTo(null);
        world.learn();
        world.dispatcher.checkTarget("bob");
        world.settle();

        assertThat(transfers)
                .allMatch(transfer -> "peer-offline".equals(transfer.status().code()));
        assertThat(world.failures).hasSize(3).doesNotHaveDuplicates();
        assertThat(world.queues.bytesOf(Priority.BULK)).isZero();
        assertThat(world.queues.isEmpty()).isTrue();
    }

    @Test
    void aPeerThatIsNotInTheViewYetIsLookedUpBeforeItIsCalledOffline() {
        world.moveTo(world.second);
        Transfer transfer = send(10, UNLIMITED);
        world.settle();
        assertThat(transfer.status().state()).isEqualTo(State.DELIVERED);
    }

    @Test
    void aLongTransferStaysCurrentThroughAChangeOfGatewaysUnlessItsSendersHomeMoves() {
        world.moveTo(world.first);
        world.learn();
        send("stays", 20_000, null, Rate.WOW);
        send("moves", 30_000, null, Rate.WOW);
        world.step(3);

        world.senders.onGatewaysChanged("moves"::equals);
        world.settle();

        assertThat(world.stamps)
                .map(stamp -> stamp.currentAtMicros() > stamp.acceptedMicros())
                .containsExactly(true, false);
    }

    @Test
    void aMessageThatWasBrieflyHeldUpOnItsWayHereLeavesAsCurrent() {
        world.moveTo(world.first);
        world.learn();
        world.step(3);

        send(envelope("alice", "bob", null, false), 10, UNLIMITED, 500_000);
        world.settle();

        assertThat(world.stamps).containsExactly(new Stamp(500_000, 1_000_000));
    }

    @Test
    void aMessageThatWaitedForItsTargetToBeFoundLeavesAsCurrent() {
        world.moveTo(world.first);
        world.step(3);
        send(10, UNLIMITED);

        world.step(3);
        world.settle();

        assertThat(world.stamps).containsExactly(new Stamp(1_000_000, 2_000_000));
    }

    @Test
    void aMessageThatCameBackAfterALaterOnePassedIsNotToldThatItsTargetIsOffline() {
        world.moveTo(world.first);
        world.learn();
        Transfer early = send(10, UNLIMITED);
        send(10, UNLIMITED);
        world.moveTo(null);
        world.step(0);
        world.moveTo(world.first);
        world.settle();
        assertThat(early.status().code()).isEqualTo("link-lost");
    }

    @Test
    void aQueuedMessageNoLongerNamesAnEarlierOneThatIsKnownToHaveArrived() {
        world.moveTo(world.first);
        world.learn();
        Envelope envelope = envelope("alice", "bob", null, false);
        send(envelope.sentAs(new Sequence("s", 1, 0), Rights.PLAYER), 10, Rate.WOW);
        send(envelope.sentAs(new Sequence("s", 2, 1), Rights.PLAYER), 20_000, Rate.WOW);
        world.settle();
        assertThat(world.sequences).containsExactly(new Sequence("s", 1, 0), new Sequence("s", 2, 0));
    }

    @Test
    void printedPacketsAreAnsweredButNotRemembered() {
        Envelope envelope = new Envelope("alice", "alice", Priority.BULK, Interface.PRINT, null, null, Rights.PLAYER);
        Transfer printed = send(envelope, 500, UNLIMITED);
        RecentTransfers recent = new RecentTransfers(Duration.ofMinutes(1), 10, () -> 0);
        recent.put("it", printed);
        assertThat(printed.outcome().join().printed()).hasSize(3);
        assertThat(recent.get("it").outcome().join()).isEqualTo(printed.status());
        assertThat(printed.status().printed()).isNull();
    }

    @Test
    void aMessageThatComesBackIsNotOvertakenByAnotherSenders() {
        world.moveTo(world.first);
        world.learn();
        Transfer early = send(10, UNLIMITED);
        Transfer other = send("carol", 10, null, UNLIMITED);
        world.moveTo(null);
        world.step(0);
        world.moveTo(world.first);
        world.settle();
        assertThat(List.of(early, other)).allMatch(transfer -> transfer.status().state() == State.DELIVERED);
    }

    @Test
    void aKeyIsRememberedForFiveMinutesUnlessItsMessageFailed() {
        Transfer failed = send("alice", 10, "k", UNLIMITED);
        world.settle();
        world.moveTo(world.first);
        Transfer sent = send("alice", 10, "k", UNLIMITED);
        assertThat(sent).isNotSameAs(failed).isSameAs(send("alice", 10, "k", UNLIMITED));
        assertThat(send("carol", 10, "k", UNLIMITED)).isNotSameAs(sent);
        IntStream.range(0, 12).forEach(i -> world.step(i % 3));
        world.now += Duration.ofMinutes(5).toNanos() - 1;
        assertThat(send("alice", 10, "k", UNLIMITED)).isSameAs(sent);
        world.now++;
        assertThat(send("alice", 10, "k", UNLIMITED)).isNotSameAs(sent);
    }

    @Test
    void whileATargetMovesAboutEachMessageArrivesInOrderOrFails() {
        int delivered = 0;
        for (int seed = 0; seed < 1_000; seed++) {
            Random random = new Random(seed);
            world = new World();
            List<Transfer> transfers = new ArrayList<>();
            for (int step = 0; step < 80; step++) {
                switch (random.nextInt(12)) {
                    case 0 ->
                        world.moveTo(random.nextInt(5) == 0 ? null : random.nextBoolean() ? world.first : world.second);
                    case 1 -> world.learn();
                    case 2, 3, 4 -> transfers.add(send(1 + random.nextInt(1000), Rate.WOW));
                    default -> world.step(random.nextInt(4));
                }
            }
            world.settle();
            List<String> confirmed = transfers.stream()
                    .map(Transfer::status)
                    .filter(status -> status.state() == State.DELIVERED)
                    .map(MessageStatus::id)
                    .toList();
            assertThat(world.arrived).as("seed " + seed).isEqualTo(confirmed);
            assertThat(world.failures).doesNotHaveDuplicates().hasSize(transfers.size() - confirmed.size());
            delivered += confirmed.size();
        }
        assertThat(delivered).isGreaterThan(10_000);
    }

    @Test
    void aGatewayThatLeavesMovesOnlyItsOwnPeers() {
        Map<String, Integer> shares = new HashMap<>();
        for (int i = 0; i < 900; i++) {
            String home = Rendezvous.pick("peer" + i, List.of("a", "b", "c")).orElseThrow();
            shares.merge(home, 1, Integer::sum);
            if (!home.equals("c")) {
                assertThat(Rendezvous.pick("peer" + i, List.of("b", "a"))).contains(home);
            }
        }
        assertThat(shares.values()).hasSize(3).allMatch(share -> share > 240);
    }
}
