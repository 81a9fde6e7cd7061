package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.Replica.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.server.redis.StateLoop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StandingsTest extends OwnRedis {
    private static final String PEER = idIn(3, 4);

    @Test
    void bansAndRolesHoldWhenThePartitionsAreRaisedAndChangeInBothPlaces() {
        Replica before = start(1);
        ban(before, PEER, "old");
        assign(before, "guild", PEER, Role.MEMBER);
        assign(before, "raid", PEER, Role.MEMBER);
        before.close();

        Replica after = start(4);
        assertThat(read(after))
                .isEqualTo(new Standing(
                        new Ban(PEER, "old", null), Map.of("guild", Role.MEMBER, "raid", Role.MEMBER), false));
        ban(after, PEER, "new");
        assign(after, "guild", PEER, Role.LISTENER);
        assertThat(after.call(() -> after.bean(Bans.class).after("", 10))).containsExactly(new Ban(PEER, "new", null));
        assertThat(after.call(() -> after.bean(Roles.class).in("guild"))).isEqualTo(Map.of(PEER, Role.LISTENER));

        assertThat(after.call(() -> after.bean(Bans.class).lift(PEER))).isTrue();
        List.of("guild", "raid")
                .forEach(bus -> after.call(
                        () -> after.bean(Roles.class).unassign(bus, PEER).thenApply(done -> true)));
        assertThat(read(after)).isEqualTo(Standing.NONE);
    }

    @Test
    void aFollowerHearsOfAnotherGatewaysChangesThroughTheLog() {
        Replica follower = start(4);
        Replica writer = start(4);
        AtomicReference<Standing> heard = new AtomicReference<>();
        follower.call(
                () -> follower.bean(Standings.class).follow(PEER, heard::set).refresh());

        assign(writer, "guild", PEER, Role.LISTENER);
        await().until(() -> heard.get().roles().equals(Map.of("guild", Role.LISTENER)));
        ban(writer, PEER, "spam");
        await().until(() -> heard.get().ban() != null);
    }

    @Test
    void theCapsHoldOverAllPartitionsAndADisbandedGroupTakesNothing() {
        Replica replica = start(4, "max-group-members", 3, "max-bans", 3);
        List<String> peers =
                IntStream.range(0, 4).mapToObj(partition -> idIn(partition, 4)).toList();
        for (String peer : peers.subList(0, 3)) {
            assign(replica, "guild", peer, Role.MEMBER);
            ban(replica, peer, "");
        }
        await().until(() -> replica.gauge("bans") == 3 && replica.gauge("members") > 0);

        assertThatThrownBy(() -> assign(replica, "guild", peers.get(3), Role.MEMBER))
                .hasMessageContaining("max-group-members");
        assertThatThrownBy(() -> ban(replica, peers.get(3), "")).hasMessageContaining("max-bans");
        assign(replica, "guild", peers.get(0), Role.LISTENER);
        ban(replica, peers.get(0), "again");

        replica.bean(StateLoop.class).execute(() -> replica.bean(Roles.class).disband("guild"));
        await().until(() -> replica.gauge("members") == 0);
    }

    private static Standing read(Replica replica) {
        return replica.call(() -> replica.bean(Standings.class).read(PEER));
    }

    private static void ban(Replica replica, String peer, String reason) {
        replica.call(() -> replica.bean(Bans.class).ban(peer, reason, 0));
    }

    private static void assign(Replica replica, String bus, String peer, Role role) {
        replica.call(() -> replica.bean(Roles.class).assign(bus, peer, role).thenApply(done -> true));
    }
}
