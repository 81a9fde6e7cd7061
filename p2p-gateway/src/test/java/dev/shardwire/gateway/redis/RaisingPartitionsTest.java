package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.Replica.idIn;
import static dev.shardwire.gateway.redis.Replica.idsIn;
import static dev.shardwire.gateway.redis.Replica.textsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RaisingPartitionsTest extends OwnRedis {
    private static final String PEER = idIn(3, 4);

    @Test
    void peersStayWhereTheyAreWithTheirMailAndCursors() {
        List<String> peers =
                IntStream.range(0, 12).mapToObj(number -> "peer " + number).toList();
        Map<String, String> cursors = new HashMap<>();
        Map<String, String> prefixes = new HashMap<>();
        for (int count : List.of(1, 3)) {
            Replica before = start(count);
            for (String peer : count == 1 ? peers.subList(0, 4) : peers.subList(4, 12)) {
                before.host(peer);
                before.send("Ann", peer, "read", null);
                cursors.put(peer, before.read(peer, null).cursor().text());
                before.send("Ann", peer, "unread", null);
                prefixes.put(peer, prefixOf(peer));
            }
            before.close();
        }
        assertThat(Set.copyOf(prefixes.values())).hasSize(3);

        Replica after = start(8);

        for (String peer : peers) {
            assertThat(after.host(peer)).as("is new").isFalse();
            assertThat(after.send("Ann", peer, "later", null)).isEqualTo("delivered");
            Inboxes.Page page = after.read(peer, cursors.get(peer));
            assertThat(textsOf(page)).containsExactly("unread", "later");
            assertThat(page.missed()).isFalse();
            after.acknowledge(peer, cursors.get(peer));
            assertThat(textsOf(after.read(peer, null))).containsExactly("unread", "later");
            assertThat(redis.list("KEYS", "*:peer:" + peer)).containsExactly(prefixes.get(peer) + "v1:peer:" + peer);
        }
        assertThat(after.list("", 100)).containsExactlyInAnyOrderElementsOf(peers);
        assertThat(after.host(idIn(7, 8))).isTrue();
        assertThat(after.lookUp(idIn(7, 8)).partition()).isEqualTo(7);
    }

    @Test
    void aKeyFromBeforeStopsItsRepeatToASocketToNobodyAndToANewInbox() {
        Replica before = start(1);
        assertThat(before.write("Ann", PEER, "key")).isTrue();
        before.close();

        Replica after = start(4);

        assertThat(after.write("Ann", PEER, "key")).isFalse();
        assertThat(after.isKnownAsRepeat("Ann", PEER, "key")).isTrue();
        assertThat(after.isKnownAsRepeat("Ann", PEER, "another key")).isFalse();
        assertThat(after.write("Ann", PEER, "another key")).isTrue();
        after.host(PEER);
        assertThat(after.send("Ann", PEER, "repeat", "key")).isEqualTo("delivered");
        assertThat(after.send("Ann", PEER, "new", "a third key")).isEqualTo("delivered");
        assertThat(textsOf(after.read(PEER, null))).containsExactly("new");
    }

    @Test
    void aKeyStopsItsRepeatWhenAnOldPeerIsRemovedLongAfterwardsAndHostedAgain() {
        Replica before = start(1);
        before.host(PEER);
        before.close();
        Replica after = start(4);
        redis.command("HSET", "shardwire:{gateway}:v1:hosted", "spread over 4", 1);
        after.send("Ann", PEER, "first", "key");

        after.remove(PEER);
        after.host(PEER);

        for (Replica replica : List.of(after, start(4))) {
            assertThat(replica.send("Ann", PEER, "repeat", "key")).isEqualTo("delivered");
        }
        assertThat(after.read(PEER, null).messages()).isEmpty();
        String neverThere = idIn(2, 4);
        assertThat(after.bean(HostingView.class)
                        .locationOf(after.lookUp(neverThere))
                        .earlier())
                .isEmpty();
    }

    @Test
    void aCursorOfTheRemovedInboxNeitherSkipsNorAcknowledgesMailInTheNewOne() {
        Replica before = start(1);
        before.host(PEER);
        before.close();
        Replica after = start(4);
        // The old partition's positions now sort after those of the new one.
        Store first = after.bean(Partitions.class).first().store();
        after.call(() -> first.newEpoch(first.epoch()));
        await().until(() -> after.send("Ann", PEER, "old", "key").equals("delivered"));
        String cursor = after.read(PEER, null).cursor().text();
        after.remove(PEER);
        after.host(PEER);
        after.send("Ann", PEER, "new", null);

        after.acknowledge(PEER, cursor);
        Inboxes.Page page = after.read(PEER, cursor);

        assertThat(page.missed()).isTrue();
        assertThat(textsOf(page)).containsExactly("new");
        assertThat(after.read(PEER, page.cursor().text()).isEmpty()).isTrue();
    }

    @Test
    void anOldPeerIsServedWhileThePartitionOfItsNewHashIsAway() {
        Replica before = start(1);
        before.host(PEER);
        before.close();
        Replica after = start(4);
        String neighbour = idsIn(3, 4).skip(1).findFirst().orElseThrow();
        after.host(neighbour);

        redis.command("SET", prefixOf(neighbour) + "format", 99);
        await().until(() -> !after.bean(Partitions.class).all().get(3).store().isUp());

        assertThat(textsOf(after.read(PEER, null))).isEmpty();
        assertThat(after.host(PEER)).isFalse();
        assertThat(after.send("Ann", PEER, "kept", "key")).isEqualTo("delivered");
        assertThatThrownBy(() -> after.read(neighbour, null))
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.status()).isEqualTo(503));
    }
}
