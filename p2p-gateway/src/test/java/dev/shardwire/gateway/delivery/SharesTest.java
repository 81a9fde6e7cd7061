package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What one sender may take of a gateway. */
class SharesTest extends DispatcherScenario {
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
        // Five hold the most, and one of them loses its newest.
        assertThat(hogs)
                .filteredOn(Transfer::hasFailed)
                .singleElement()
                .isIn(IntStream.of(7, 15, 23, 31, 39).mapToObj(hogs::get).toList())
                .matches(evicted -> "queue-full".equals(evicted.status().code()));
        assertThat(world.queues.bytesOf(Priority.BULK)).isEqualTo(47L * MIB);
    }

    @Test
    void onlyATargetThatSomethingWaitsForIsLookedUpWhenItLeaves() {
        world.moveTo(world.first);
        world.learn();
        send(20_000, Rate.WOW);
        world.moveTo(null);
        world.learn();

        IntStream.range(0, 100).forEach(i -> world.dispatcher.checkTarget("stranger" + i));
        assertThat(world.lookUps).isEmpty();

        world.dispatcher.checkTarget("bob");
        assertThat(world.lookUps).hasSize(1);
    }

    @Test
    void whileLookUpsHangWhatWaitsForThemIsBoundedAndAModestSenderStillGetsIn() {
        List<Transfer> flood = IntStream.range(0, 2_000)
                .mapToObj(i -> send(envelope("hog" + i % 400, "nobody" + i, null, false), 200_000, UNLIMITED))
                .toList();
        Transfer modest = send(envelope("alice", "nobody", null, false), 100, UNLIMITED);

        assertThat(world.pools.routing().usedBytes()).isBetween(16L * MIB, 32L * MIB);
        assertThat(flood)
                .filteredOn(Transfer::hasFailed)
                .hasSizeGreaterThan(1_800)
                .allMatch(refused -> "queue-full".equals(refused.status().code()));
        assertThat(modest.hasFailed()).isFalse();
        world.settle();
        world.settle();
        assertThat(world.pools.routing().usedBytes()).isZero();
    }

    @Test
    void aPlayersGroupMessagesArePacedByWhatTheLogStores() {
        world.moveTo(world.first);
        world.learn();
        // Six bytes each in the log, and two in packets.
        RawJson controls = RawJson.of("\u0001".repeat(10_000));
        List<Transfer> player = IntStream.range(0, 100)
                .mapToObj(i -> sendToGuild("ann", controls, false))
                .toList();
        List<Transfer> server = IntStream.range(0, 100)
                .mapToObj(i -> sendToGuild("zone", controls, true))
                .toList();
        Transfer whisper = send("ann", 10, null, UNLIMITED);

        IntStream.range(0, 9).forEach(second -> world.step(3));

        assertThat(player).filteredOn(transfer -> !transfer.isQueued()).hasSize(10 * GROUP_BYTES_PER_SECOND / 60_200);
        assertThat(server).noneMatch(Transfer::isQueued);
        assertThat(whisper.isQueued()).isFalse();

        world.dispatcher.onSenderMoved("ann");
        assertThat(player.get(99).status().code()).isEqualTo("link-lost");
        assertThat(world.pools.queued().usedBytes()).isZero();
    }

    @Test
    void aSenderThatMovesLeavesNoGroupMessageInItsThrottleEither() {
        world.moveTo(world.first);
        world.learn();
        Contents large = Contents.of(new Structure("NOTE", RawJson.of("x".repeat(20_000))), LAYER);
        Transfer toGuild =
                world.dispatcher.send(envelope("alice", "/guild", null, false), large, Rate.WOW, Long.MAX_VALUE);
        Transfer toPeer = send(20_000, Rate.WOW);

        world.dispatcher.onSenderMoved("alice");

        assertThat(toGuild.status().code()).isEqualTo("link-lost");
        assertThat(toPeer.isQueued()).isTrue();
    }
}
