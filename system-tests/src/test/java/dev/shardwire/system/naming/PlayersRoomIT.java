package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.changes;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.status;
import static dev.shardwire.system.naming.Naming.texts;
import static dev.shardwire.system.naming.Naming.tombstones;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Players and servers each have room for two entries and two tombstones. */
class PlayersRoomIT {
    private static final String STATE = "shardwire:{naming}:v1:state";

    @AutoClose
    static final Suite suite = Suite.of(1, 0, 1)
            .set(Jar.NAMING, "shardwire.naming.max-entries", 2)
            .set(Jar.NAMING, "shardwire.naming.max-tombstones", 2)
            .set(Jar.NAMING, "shardwire.naming.peers.max-entries", 2)
            .set(Jar.NAMING, "shardwire.naming.peers.max-tombstones", 2)
            .start()
            .awaitRegistered();

    private final Service naming = suite.naming(0);
    private final Http http = naming.http();

    @Test
    void aLoginPastThePlayersRoomIsToldWhyAndServersStillRegister() {
        try (TestSocket ann = login("Ann");
                TestSocket bo = login("Bo")) {
            ann.await("ready");
            bo.await("ready");

            TestSocket refused = login("Cy");
            JsonNode error = refused.await("error");
            assertThat(error.get("code").asString()).isEqualTo("too-many");
            assertThat(error.get("detail").asString())
                    .contains("Too many players", "shardwire.naming.peers.max-entries");
            assertThat(refused.awaitClose().code()).isEqualTo(1013);
            eventually(() -> {
                assertThat(naming.metric("shardwire_naming_peers")).isEqualTo(2);
                assertThat(naming.metric("shardwire_naming_fill_ratio", "room", "peers"))
                        .isEqualTo(1);
                assertThat(naming.metric("shardwire_naming_fill_ratio", "room", "servers"))
                        .isEqualTo(0.5);
            });

            put(http, "zone", "z1", 0).expect(201);
            put(http, "zone", "z2", 0).expect(429);
            try (TestSocket annAgain = login("Ann")) {
                annAgain.await("ready");
            }
            eventually(() -> http.get(path("p2p-peer", "Ann")).expect(404));
            try (TestSocket cy = login("Cy")) {
                cy.await("ready");
            }
        }
        http.delete(path("zone", "z1")).expect(204);
        eventually(() -> assertThat(Naming.ids(http, "p2p-peer")).isEmpty());
    }

    @Test
    void playersWhoLeaveTakeNoHistoryFromServersAlsoOnAReplicaThatLoadsItLater() {
        Cursor before = cursor(put(http, "lobby", "gone", 0).expect(201).json());
        http.delete(path("lobby", "gone")).expect(204);
        for (String player : List.of("p1", "p2", "p3")) {
            put(http, "p2p-peer", player, 0).expect(201);
            http.delete(path("p2p-peer", player)).expect(204);
        }
        eventually(() -> assertThat(tombstones(http, "p2p-peer,lobby"))
                .containsExactly("p3:unregistered", "p2:unregistered", "gone:unregistered"));

        try (Service later = Service.of(Jar.NAMING).redis(suite.redis()).start()) {
            for (Service replica : List.of(naming, later)) {
                Naming.awaitInTouch(replica);
                JsonNode sync = changes(replica.http(), before, "lobby");
                assertThat(sync.get("mode").asString()).isEqualTo("delta");
                assertThat(texts(sync.get("tombstones"), "id")).containsExactly("gone");
                assertThat(modeSince(before, replica, "lobby,p2p-peer")).isEqualTo("snapshot");
            }

            // As after a batch of release 0.1.0, which may have trimmed a server's tombstone without saying so.
            suite.redis().command("HINCRBY", STATE, "servers-horizon-at", -1);
            Naming.awaitInTouch(later.restart());
            assertThat(cursor(status(later)).epoch()).isEqualTo(before.epoch());
            assertThat(modeSince(before, later, "lobby")).isEqualTo("snapshot");
        }
    }

    private static String modeSince(Cursor cursor, Service replica, String services) {
        return changes(replica.http(), cursor, services).get("mode").asString();
    }

    private static TestSocket login(String player) {
        return suite.gateway(0).http().socket("/v1/ws?peer=" + player);
    }
}
