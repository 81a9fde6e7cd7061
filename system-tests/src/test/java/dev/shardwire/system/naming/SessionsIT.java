package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.ADDRESS;
import static dev.shardwire.system.naming.Naming.GRACE;
import static dev.shardwire.system.naming.Naming.LINGER;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.entry;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.hello;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.register;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.texts;
import static dev.shardwire.system.naming.Naming.throughout;
import static dev.shardwire.system.naming.Naming.tombstones;
import static dev.shardwire.system.naming.Naming.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.ProxiedConnection;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Sockets, their sessions and who owns an id, on two replicas. */
@SharedSuite(Setup.LOCAL_MODE)
class SessionsIT {
    private final Service first;
    private final Service second;
    private final Http http;

    SessionsIT(Suite suite) {
        first = suite.naming(0);
        second = suite.naming(1);
        http = first.http();
    }

    @Test
    void helloRegistersAndSyncsInOneStepAndACleanCloseEndsTheSessionAtOnce() {
        TestSocket socket = http.socket("/v1/ws");
        socket.ok(with(
                with(hello("s", 1, List.of(entry("greeted", "z1"))), "watch", List.of("greeted")),
                "lingerSeconds",
                300));
        assertThat(texts(socket.await("sync").get("entries"), "id")).containsExactly("z1");

        Cursor written = cursor(socket.ok(register("greeted", "z2")));
        assertThat(cursor(socket.await("sync"))).isEqualTo(written);
        socket.ok(Map.of("type", "unregister", "service", "greeted", "id", "z2"));
        socket.close(1000);

        eventually(() ->
                assertThat(tombstones(second.http(), "greeted")).containsExactly("z1:disconnected", "z2:unregistered"));
    }

    @Test
    void aBadFrameIsRefusedAndLeavesTheSocketOpen() {
        try (TestSocket socket = http.socket("/v1/ws")) {
            Map<String, Object> good = register("frames", "f");
            Map.<String, Object>of(
                            "ttlSeconds", with(good, "ttlSeconds", 5),
                            "service", with(good, "service", "a,b"),
                            "colour", with(good, "colour", "red"),
                            "id", Map.of("type", "unregister", "service", "frames"),
                            "revision", Map.of("type", "hello", "epoch", "e", "revision", -1),
                            "lingerSeconds", Map.of("type", "hello", "lingerSeconds", 301),
                            "type", Map.of("type", "subscribe"))
                    .forEach((field, frame) -> assertThat(
                                    socket.request(frame).path("detail").asString())
                            .contains("'" + field + "'"));
            socket.ok(good);
        }
    }

    @Test
    void aServiceThatReconnectsBeforeItsOldSocketIsNoticedDeadNeverLeaves() {
        try (FaultyProxy link = FaultyProxy.to(first.port());
                Witness witness = Witness.watching("mover", second.url());
                TestSocket here = http.socket("/v1/ws");
                TestSocket elsewhere = second.http().socket("/v1/ws")) {
            List<TestSocket> old = List.of(owner(link.http(), "mover", "same"), owner(link.http(), "mover", "other"));
            witness.settleOn("mover", "same", "other");
            link.swallow();

            here.ok(hello("mover-same", 2, List.of(entry("mover", "same"))));
            elsewhere.ok(hello("mover-other", 2, List.of(entry("mover", "other"))));
            link.cut();
            old.forEach(TestSocket::abort);

            throughout(
                    LINGER.plusMillis(500), () -> assertThat(witness.events()).isEmpty());
        }
    }

    @Test
    void anOlderAttemptChangesNothingOnEitherReplica() {
        try (TestSocket current = http.socket("/v1/ws")) {
            current.ok(hello("late", 5, List.of(entry("late", "kept"))));
            for (Service replica : List.of(first, second)) {
                try (TestSocket late = replica.http().socket("/v1/ws")) {
                    JsonNode answer = late.request(hello("late", 4, List.of(entry("late", "intruder"))));
                    assertThat(answer.get("code").asString()).isEqualTo("old-attempt");
                }
            }
            current.ok(register("late", "still-mine"));
            assertThat(ids(http, "late")).containsExactly("kept", "still-mine");
        }
    }

    @Test
    void aReconnectKeepsWhatItListsOrEverythingIfItListsNothing() {
        try (TestSocket one = http.socket("/v1/ws");
                TestSocket two = second.http().socket("/v1/ws");
                TestSocket three = http.socket("/v1/ws")) {
            one.ok(hello("lister", 1, List.of(entry("listed", "a"), entry("listed", "b"))));
            two.ok(Map.of("type", "hello", "session", "lister", "attempt", 2));
            assertThat(one.awaitClose().reason()).isEqualTo("superseded");
            assertThat(ids(second.http(), "listed")).containsExactly("a", "b");

            three.ok(hello("lister", 3, List.of(entry("listed", "b"))));
            eventually(() -> assertThat(tombstones(http, "listed")).containsExactly("a:unregistered"));
        }
    }

    @Test
    @Tag("slow")
    void aLinkThatSwallowsBytesIsLeftByItsClientAndGivenUpByTheService() {
        try (FaultyProxy link = FaultyProxy.to(first.port());
                Witness witness = Witness.watching("swallowed", second.url());
                Witness survivor =
                        Witness.of(Witness.to(link.url()).watch("swallowed").silence(Duration.ofMillis(1500)))) {
            survivor.register("swallowed", "returns");
            TestSocket silent = owner(link.http(), "swallowed", "silent");
            witness.settleOn("swallowed", "returns", "silent");

            link.links().forEach(ProxiedConnection::swallow);

            eventually(() -> assertThat(survivor.sees("swallowed")).containsExactly("returns"));
            eventually(() -> assertThat(witness.events()).containsExactly("removed silent"));
            silent.abort();
        }
    }

    @Test
    void twoOfThreeServicesThatDieTogetherBothGoOnTime() {
        try (Witness witness = Witness.watching("trio", first.url()).register("trio", "lives")) {
            List<TestSocket> dying = List.of(owner(http, "trio", "a"), owner(second.http(), "trio", "b"));
            witness.settleOn("trio", "a", "b", "lives");

            Instant died = Instant.now();
            dying.forEach(TestSocket::abort);

            eventually(() -> assertThat(witness.events()).containsExactlyInAnyOrder("removed a", "removed b"));
            JsonNode tombstones = http.get("/v1/tombstones?service=trio").json().get("tombstones");
            assertThat(tombstones).hasSize(2);
            for (JsonNode tombstone : tombstones) {
                assertThat(Instant.parse(tombstone.get("at").asString()))
                        .isBetween(
                                died.plus(LINGER).minusMillis(50),
                                died.plus(LINGER).plus(GRACE));
            }
        }
    }

    @Test
    void aNewClaimWinsAndTheEarlierOwnerReturnsOnlyOnceTheIdIsVacant() {
        try (FaultyProxy link = FaultyProxy.to(first.port());
                Witness earlier = Witness.of(Witness.to(link.url()).watch()).register("seat", "one")) {
            TestSocket later = owner(second.http(), "seat", "one");
            Cursor laters = cursor(http.get(path("seat", "one")).json());
            eventually(() -> assertThat(earlier.events()).containsExactly("superseded one"));

            link.cut();
            eventually(() -> assertThat(earlier.syncs()).hasSize(2));
            earlier.register("seat", "after-the-reconnect");
            assertThat(cursor(http.get(path("seat", "one")).json())).isEqualTo(laters);

            later.close(1000);
            eventually(() -> assertThat(earlier.events()).containsExactly("superseded one", "reclaimed one"));
            http.get(path("seat", "one")).expect(200);
        }
    }

    @Test
    void anEntryThatWasGivenUpIsNeitherRemovedNorReclaimed() {
        try (Witness earlier = Witness.of(Witness.to(first.url()).watch()).register("login", "Frodo");
                Witness later = Witness.of(Witness.to(second.url()).watch()).register("login", "Frodo")) {
            eventually(() -> assertThat(earlier.events()).containsExactly("superseded Frodo"));
            get(earlier.client.unregister("login", "Frodo"));
            assertThat(get(earlier.client.lookup("login", "Frodo"))).isPresent();

            get(later.client.unregister("login", "Frodo"));
            assertThat(get(earlier.client.lookup("login", "Frodo"))).isEmpty();
            earlier.register("login", "Sam");
            assertThat(ids(http, "login")).containsExactly("Sam");
        }
    }

    @Test
    void anOwnerIsToldWhenItsEntryIsDeletedOverRest() {
        try (TestSocket owner = owner(http, "kicked", "k")) {
            second.http().delete(path("kicked", "k")).expect(204);
            assertThat(owner.await("superseded").get("id").asString()).isEqualTo("k");
            assertThat(owner.await("vacant").get("id").asString()).isEqualTo("k");
            http.get(path("kicked", "k")).expect(404);
        }
    }

    @Test
    void aRefusedChangeLeavesTheClientsEntryAsItWas() {
        try (Witness owner =
                Witness.watching("pair", first.url()).register("pair", "a").register("pair", "b")) {
            owner.settleOn("pair", "a", "b");
            Registration unique = Registration.of("pair", "a", "other:1").asUnique();
            assertThatThrownBy(() -> get(owner.client.register(unique))).hasMessageContaining("not-unique");

            get(owner.client.register(Registration.of("pair", "b", ADDRESS).withStatus(Status.DRAINING)));
            eventually(() -> assertThat(owner.events()).containsExactly("updated b"));
        }
    }

    @Test
    void uniqueClaimsThatRaceOnTwoReplicasHaveOneWinner() {
        for (int round = 0; round < 30; round++) {
            String service = "race-" + round;
            var unique = http.sendAsync("PUT", path(service, "a"), "{\"addresses\":[],\"unique\":true}");
            var plain = second.http().sendAsync("PUT", path(service, "b"), "{\"addresses\":[]}");
            assertThat(List.of(get(unique).status(), get(plain).status())).containsExactlyInAnyOrder(201, 409);
        }
    }

    @Test
    void ofTwoPutsOfOneIdThatRaceOnTwoReplicasOneCreatesIt() {
        for (int round = 0; round < 30; round++) {
            String path = path("twins", "t" + round);
            var here = http.sendAsync("PUT", path, "{\"addresses\":[]}");
            var there = second.http().sendAsync("PUT", path, "{\"addresses\":[]}");
            assertThat(List.of(get(here).status(), get(there).status())).containsExactlyInAnyOrder(201, 200);
        }
    }

    @Test
    void clientsThatJoinDuringHeavyChurnEqualTheRegistryAtEveryRevision() {
        Churn churn = new Churn("churn");
        List<TestSocket> joiners = new ArrayList<>();
        try (TestSocket one = http.socket("/v1/ws?batch=true");
                TestSocket two = second.http().socket("/v1/ws?batch=true")) {
            for (int round = 0; round < 20; round++) {
                churn.send(one, 150);
                churn.send(two, 150);
                TestSocket joiner = (round % 2 == 0 ? first : second).http().socket("/v1/ws");
                joiners.add(joiner.send(Map.of("type", "hello", "watch", List.of("churn"))));
            }
            churn.collect(one, 3_000);
            churn.collect(two, 3_000);
            joiners.forEach(churn::verify);
        } finally {
            joiners.forEach(TestSocket::close);
        }
    }
}
