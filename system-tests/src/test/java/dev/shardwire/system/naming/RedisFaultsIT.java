package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.ADDRESS;
import static dev.shardwire.system.naming.Naming.awaitInTouch;
import static dev.shardwire.system.naming.Naming.changes;
import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.owner;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.replica;
import static dev.shardwire.system.naming.Naming.status;
import static dev.shardwire.system.naming.Naming.texts;
import static dev.shardwire.system.naming.Naming.throughout;
import static dev.shardwire.system.naming.Naming.tombstones;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.ProxiedConnection;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Two replicas, of which the first reaches Redis through a link that can fail. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RedisFaultsIT {
    private static final int MAX_TOMBSTONES = 20;

    @AutoClose
    static final TestRedis redis = TestRedis.start();

    @AutoClose
    static final FaultyProxy redisLink = FaultyProxy.to(redis.port());

    @AutoClose
    static final Service first = replica().redis(redis).redis(redisLink);

    @AutoClose
    static final Service second = replica().redis(redis);

    private final Http http = first.http();

    @BeforeAll
    static void start() {
        List<Service> both = List.of(first, second);
        both.forEach(replica -> replica.set("shardwire.naming.max-tombstones", MAX_TOMBSTONES));
        Service.startAll(both);
    }

    @BeforeEach
    void heal() {
        redisLink.heal();
        awaitInTouch(first, second);
    }

    @Test
    void aCursorFromBeforeARestoreGetsASnapshotAlthoughNewWritesOvertookIt() {
        put(http, "restored", "old", 0).expect(201);
        try (Witness restarted = Witness.watching("restored", second.url())) {
            TestSocket predecessor = owner(http, "restored", "zone");
            byte[] copy = redis.snapshot();
            predecessor.close(1000);
            get(restarted.client.register(Registration.of("restored", "zone", "new-host:1")));
            Cursor away = cursor(put(http, "restored", "lost", 0).expect(201).json());

            restarted.settleOn("restored", "old", "zone", "lost");

            redis.restore(copy);
            awaitInTouch(first, second);
            for (int i = 0; cursor(status(first)).revision() <= away.revision(); i++) {
                put(http, "overtaking", "o" + i, 0).expect(201);
            }

            eventually(
                    () -> assertThat(http.get(path("restored", "zone")).body()).contains("new-host:1"));
            JsonNode sync = changes(http, away, "restored");
            assertThat(sync.get("mode").asString()).isEqualTo("snapshot");
            assertThat(cursor(sync).epoch()).isGreaterThan(away.epoch());
            assertThat(texts(sync.get("entries"), "id")).containsExactlyInAnyOrder("old", "zone");
            assertThat(restarted.events()).doesNotContain("superseded zone", "removed zone");
        }
    }

    @Test
    void overridesAndEurekasInstancesOutlastARestoreAndAnEmptiedRedis() {
        String eureka = """
                {"instance": {"app": "KEPT", "hostName": "eureka", "ipAddr": "10.0.0.7", "port": 80, "vipAddress": "its-own",
                              "dataCenterInfo": {"name": "MyOwn"}}}""";
        http.post("/eureka/apps/KEPT", eureka).expect(204);
        try (TestSocket socket = owner(http, "kept", "socket")) {
            http.patch(path("kept", "eureka"), Map.of("status", "draining")).expect(200);
            byte[] copy = redis.snapshot();
            http.patch(path("kept", "socket"), Map.of("status", "draining")).expect(200);
            socket.await("overridden");

            for (Runnable loss : List.<Runnable>of(() -> redis.restore(copy), redis::empty)) {
                String epoch = cursor(status(first)).epoch();
                loss.run();
                eventually(() -> assertThat(cursor(status(first)).epoch()).isNotEqualTo(epoch));
                awaitInTouch(first, second);
                assertThat(http.get("/eureka/apps/KEPT/eureka").expect(200).body())
                        .contains("its-own", "<status>OUT_OF_SERVICE");
                eventually(() -> assertThat(ids(http, "kept?status=draining")).contains("socket"));
            }

            http.put("/eureka/apps/KEPT/eureka", "").expect(404);
            http.post("/eureka/apps/KEPT", eureka).expect(204);
            assertThat(ids(http, "kept?status=draining")).containsExactly("eureka", "socket");
        }
        http.delete("/eureka/apps/KEPT/eureka").expect(200);
    }

    @Test
    void whenRedisIsEmptiedOpenSocketsAreRegisteredAgainAndTheRestGoAfterTheGrace() {
        put(http, "emptied", "forgotten", 0).expect(201);
        try (Witness witness = Witness.watching("emptied", second.url()).register("emptied", "client");
                TestSocket plain = owner(http, "emptied", "plain")) {
            witness.settleOn("emptied", "client", "plain", "forgotten");

            redis.empty();

            eventually(() -> assertThat(witness.client.view().isUnconfirmed("emptied", "forgotten"))
                    .isTrue());
            eventually(() -> assertThat(witness.events()).containsExactly("removed forgotten"));
            assertThat(ids(http, "emptied")).containsExactly("client", "plain");
            assertThat(plain.isOpen()).isTrue();
        }
    }

    /** After the pauses, so that the epoch is older than its grace. */
    @Test
    @Order(2)
    void aFullRedisRefusesNewEntriesWhileRenewalsRemovalsAndViewsGoOn() {
        put(http, "full", "leased", 60).expect(201);
        TestSocket leaving = owner(http, "full", "leaving");
        redis.fill();
        try (Witness newcomer = Witness.watching("full", first.url())) {
            Reply refused = put(http, "full", "refused", 0).expect(503);
            assertThat(refused.header("Retry-After")).isNotEmpty();
            assertThat(refused.body()).contains("full");
            CompletableFuture<Cursor> waiting = newcomer.client.register(Registration.of("full", "waits", ADDRESS));

            put(http, "full", "leased", 60).expect(200);
            leaving.close(1000);
            eventually(() -> assertThat(newcomer.sees("full")).containsExactly("leased"));
            assertThat(newcomer.client.view().isCurrent()).isTrue();
            assertThat(waiting).isNotDone();

            redis.makeRoom();
            get(waiting);
            assertThat(ids(http, "full")).containsExactly("leased", "waits");
        } finally {
            redis.makeRoom();
        }
    }

    @Test
    void aClientGetsADeltaOnlyIfNoTombstoneAfterItsRevisionWasTrimmed() {
        List<Cursor> removals = new ArrayList<>();
        for (int i = 0; i <= MAX_TOMBSTONES; i++) {
            put(http, "trimmed", "t" + i, 0).expect(201);
            http.delete(path("trimmed", "t" + i)).expect(204);
        }
        eventually(() -> assertThat(tombstones(http, "trimmed")).doesNotContain("t0:unregistered"));
        JsonNode kept = http.get("/v1/tombstones?service=trimmed").json().get("tombstones");
        kept.forEach(tombstone -> removals.add(cursor(tombstone)));
        Cursor oldestKept = Collections.min(removals);
        // Between the trimmed tombstone and the oldest that is kept lies one registration.
        long k = oldestKept.revision() - 2;

        for (Service replica : List.of(first, second)) {
            awaitInTouch(replica);
            LongFunction<JsonNode> resume =
                    revision -> changes(replica.http(), new Cursor(oldestKept.epoch(), revision), "trimmed");
            assertThat(resume.apply(k - 1).get("mode").asString()).isEqualTo("snapshot");
            for (long revision : List.of(k, k + 1)) {
                JsonNode sync = resume.apply(revision);
                assertThat(sync.get("mode").asString()).isEqualTo("delta");
                assertThat(sync.get("tombstones")).hasSize(removals.size());
            }
        }
    }

    @Test
    @Order(1)
    void replicasAndThenRedisPausedForThreeLeasesExpireNobody() {
        ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor();
        try (Witness witness = Witness.watching("paused", second.url());
                Witness owner = Witness.of(Witness.to(first.url()).watch()).register("paused", "socket")) {
            put(second.http(), "paused", "leased", 2).expect(201);
            renewals.scheduleWithFixedDelay(() -> put(second.http(), "paused", "leased", 2), 0, 200, MILLISECONDS);
            witness.settleOn("paused", "leased", "socket");
            Duration threeLeases = Duration.ofSeconds(6);

            // The renewals wait unread, and the first replica wakes before the one that holds them.
            first.pause();
            second.pause();
            try {
                throughout(threeLeases, () -> assertThat(witness.events()).isEmpty());
            } finally {
                first.resume();
                second.resume();
            }
            awaitInTouch(first, second);
            owner.awaitCurrentIn(cursor(status(first)).epoch());
            redis.pause();
            try {
                throughout(threeLeases, () -> assertThat(witness.events()).isEmpty());
            } finally {
                redis.resume();
            }
            awaitInTouch(first, second);

            put(http, "paused", "marker", 1).expect(201);
            eventually(() -> assertThat(tombstones(http, "paused")).containsExactly("marker:expired"));
            assertThat(witness.events()).doesNotContain("removed leased", "removed socket");
        } finally {
            renewals.shutdownNow();
        }
    }

    @Test
    void aSocketThatClosesWhileRedisIsAwayStillLosesItsEntry() {
        TestSocket clean = owner(http, "away", "clean");
        TestSocket crashed = owner(http, "away", "crashed");
        redisLink.refuse();
        clean.await("stale");

        clean.close(1000);
        crashed.abort();
        redisLink.heal();

        eventually(() -> assertThat(tombstones(second.http(), "away"))
                .containsExactlyInAnyOrder("clean:disconnected", "crashed:disconnected"));
    }

    @Test
    void aReplicaCutOffFromRedisSaysSoAndItsClientsMoveOn() {
        try (FaultyProxy toSecond = FaultyProxy.to(second.port());
                Witness witness = Witness.watching("cut", second.url());
                TestSocket stays = http.socket("/v1/ws")) {
            toSecond.refuse();
            try (Witness mover =
                    Witness.watching("cut", first.url(), toSecond.url()).register("cut", "mover")) {
                stays.ok(Map.of("type", "hello", "watch", List.of("cut")));
                stays.await("sync");
                witness.settleOn("cut", "mover");
                toSecond.heal();

                redisLink.swallow();
                Cursor ahead = cursor(put(second.http(), "cut", "new", 0).json());

                stays.await("stale");
                assertThat(http.get("/v1/services/cut").json().get("stale").asBoolean())
                        .isTrue();
                assertThat(http.get(path("cut", "mover")).json().get("stale").asBoolean())
                        .isTrue();
                http.get(path("cut", "new")).expect(503);
                Cursor known = cursor(status(first));
                String poll = "/v1/changes?wait=60&epoch=" + known.epoch() + "&revision=" + known.revision();
                assertThat(http.get(poll).json().get("stale").asBoolean()).isTrue();
                http.get("/v1/changes?epoch=" + ahead.epoch() + "&revision=" + ahead.revision())
                        .expect(503);
                eventually(() -> assertThat(mover.sees("cut")).containsExactly("mover", "new"));

                redisLink.heal();
                stays.await(frame -> frame.path("entries").toString().contains("\"new\""));
                assertThat(witness.events()).containsExactly("added new");
            }
        }
    }

    @Test
    void aWriteWhoseReplyIsLostIsOneChange() {
        redisLink.loseReplyTo("lost-reply");
        put(http, "lost-reply", "rest", 0).expect(503);
        Cursor written =
                cursor(second.http().get(path("lost-reply", "rest")).expect(200).json());
        awaitInTouch(first);
        assertThat(cursor(put(http, "lost-reply", "rest", 0).expect(200).json()))
                .isEqualTo(written);

        try (Witness owner = Witness.watching("lost-reply", first.url())) {
            double before = second.metric("shardwire_naming_registrations_total");
            CompletableFuture<ProxiedConnection> lost = redisLink.loseReplyTo("over-a-socket");
            owner.register("lost-reply", "over-a-socket");
            assertThat(lost).isDone();
            awaitInTouch(second);
            assertThat(second.metric("shardwire_naming_registrations_total")).isEqualTo(before + 1);
        }
    }
}
