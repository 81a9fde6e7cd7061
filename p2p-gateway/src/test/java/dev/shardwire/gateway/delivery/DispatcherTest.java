package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import dev.shardwire.gateway.message.Message;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DispatcherTest {
    private static final int MIB = 1 << 20;
    private static final Rate UNLIMITED = new Rate(0, 0, 0);
    private static final StructureLayer LAYER = new StructureLayer(Limits.DEFAULT);

    private World world = new World();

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
        assertThat(world.dispatcher.queuedBytes(Priority.BULK)).isZero();
        assertThat(world.dispatcher.hasBacklog()).isFalse();
    }

    @Test
    void aPeerThatIsNotInTheViewYetIsLookedUpBeforeItIsCalledOffline() {
        world.moveTo(world.second);
        Transfer transfer = send(10, UNLIMITED);
        world.settle();
        assertThat(transfer.status().state()).isEqualTo(State.DELIVERED);
    }

    @Test
    void aQueueMayReachItsCapButNotPassIt() {
        world.moveTo(world.first);
        IntStream.range(0, 7).forEach(i -> send(MIB, Rate.WOW));
        send(MIB - 1, Rate.WOW);
        send(1, Rate.WOW);
        assertThatThrownBy(() -> send(1, Rate.WOW)).hasMessageStartingWith("queue-full");
    }

    @Test
    void theQueueIsFullWhenNoIdIsFree() {
        world.moveTo(world.first);
        send(5_000, Rate.WOW);
        IntStream.range(1, MessageIds.COUNT).forEach(i -> send(1, Rate.WOW));
        assertThatThrownBy(() -> send(1, Rate.WOW)).hasMessageContaining("queue-full: Every message id");
    }

    @Test
    void aFullGatewayMakesRoomAtTheCostOfWhoeverHoldsTheMost() {
        world.moveTo(world.first);
        List<Transfer> hogs = IntStream.range(0, 47)
                .mapToObj(i -> send("hog" + i / 8, MIB, null, Rate.WOW))
                .toList();
        Transfer passing = send("bea", MIB, null, UNLIMITED);
        assertThat(world.failures).isEmpty();

        Transfer queued = send(MIB, Rate.WOW);
        world.settle();

        assertThat(passing.status().state()).isEqualTo(State.DELIVERED);
        assertThat(queued.status().state()).isEqualTo(State.SENDING);
        assertThat(hogs.stream().filter(Transfer::hasFailed)).containsExactly(hogs.get(7));
        assertThat(hogs.get(7).status().code()).isEqualTo("queue-full");
        assertThat(world.dispatcher.queuedBytes(Priority.BULK)).isEqualTo(47L * MIB);
    }

    @Test
    void aSenderHasOnlySoManyKeysInFiveMinutes() {
        world.moveTo(world.first);
        IntStream.range(0, 300).forEach(i -> send(i < 200 ? "alice" : "dora", 10, "k" + i, UNLIMITED));
        assertThatThrownBy(() -> send("dora", 10, "new", UNLIMITED)).hasMessageContaining("max-total-keys");
        world.now += Duration.ofMinutes(5).toNanos() - 1;
        world.dispatcher.forgetIdleSenders();
        assertThatThrownBy(() -> send("alice", 10, "new", UNLIMITED)).hasMessageContaining("max-keys");
        List<Transfer> allowed = new ArrayList<>(
                List.of(send("alice", 10, "k0", UNLIMITED), send(10, UNLIMITED), send("carol", 10, "new", UNLIMITED)));
        world.now++;
        allowed.add(send("alice", 10, "new", UNLIMITED));
        IntStream.range(0, 4).forEach(i -> world.settle());
        assertThat(allowed).allMatch(transfer -> transfer.status().state() == State.DELIVERED);
    }

    @Test
    void printedPacketsAreAnsweredButNotRemembered() {
        Envelope envelope = new Envelope("alice", "alice", Priority.BULK, null);
        Contents contents = new Contents.AsBytes(new Message(new byte[500]), Message.PIECE_BYTES, LAYER);
        Transfer printed = world.dispatcher.send(envelope, contents, Interface.PRINT, UNLIMITED);
        Recent recent = new Recent(Duration.ofMinutes(1), 10, () -> 0);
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

    private Transfer send(int bytes, Rate rate) {
        return send("alice", bytes, null, rate);
    }

    private Transfer send(String sender, int bytes, String key, Rate rate) {
        Envelope envelope = new Envelope(sender, "bob", Priority.BULK, key);
        Contents contents = new Contents.AsBytes(new Message(new byte[bytes]), Message.PIECE_BYTES, LAYER);
        return world.dispatcher.send(envelope, contents, Interface.NETWORK, rate);
    }

    /** Two other gateways, one target, and a view of it that lags. */
    private static final class World implements Directory, Dispatcher.Listener {
        final Remote first = new Remote();
        final Remote second = new Remote();
        final Queue<Runnable> lookUps = new ArrayDeque<>();
        final List<String> arrived = new ArrayList<>();
        final List<String> failures = new ArrayList<>();
        long now;
        final Dispatcher dispatcher =
                new Dispatcher("g", new Dispatcher.Caps(8 * MIB, 48 * MIB, 100, 200, 300), this, () -> now, this);
        private Remote truth;
        private Remote view;

        void moveTo(Remote gateway) {
            truth = gateway;
        }

        void learn() {
            view = truth;
        }

        void step(int which) {
            if (which == 3) {
                now += 1_000_000_000;
                dispatcher.tick();
                return;
            }
            Runnable next =
                    List.of(first.inFlight, second.inFlight, lookUps).get(which).poll();
            if (next != null) {
                next.run();
            }
        }

        void settle() {
            IntStream.range(0, 400).forEach(i -> step(i % 4));
        }

        @Override
        public void delivered(int packetCount) {}

        @Override
        public void failed(String id, Refusal refusal) {
            failures.add(id);
        }

        @Override
        public Destination find(String target) {
            return view;
        }

        @Override
        public CompletableFuture<Optional<Destination>> lookUp(String target) {
            CompletableFuture<Optional<Destination>> answer = new CompletableFuture<>();
            lookUps.add(() -> answer.complete(Optional.ofNullable(truth)));
            return answer;
        }

        @Override
        public Destination nowhere() {
            return (parcel, outcome) -> outcome.accept(Outcome.peerOffline("bob"));
        }

        private final class Remote implements Destination {
            final Queue<Runnable> inFlight = new ArrayDeque<>();

            @Override
            public void deliver(Parcel parcel, Consumer<Outcome> outcome) {
                inFlight.add(() -> {
                    boolean here = equals(truth);
                    if (here) {
                        arrived.add(parcel.id());
                    }
                    outcome.accept(here ? new Outcome.Delivered(parcel.id()) : new Outcome.NotHere());
                });
            }
        }
    }
}
