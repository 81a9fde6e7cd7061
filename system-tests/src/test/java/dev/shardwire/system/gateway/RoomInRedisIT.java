package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** One story: a suite finds its Redis, players try to fill it with mail, and at last it is really full. */
@TestMethodOrder(OrderAnnotation.class)
class RoomInRedisIT {
    private static final String LARGE = "x".repeat(250_000);
    private static final int INBOX_MESSAGES = 200;

    @AutoClose
    private static final Suite suite = Suite.of(1, 1, 1)
            .tokenMode()
            .set(Jar.GATEWAY, "shardwire.gateway.throttle.bytes-per-second", 0)
            .set(Jar.GATEWAY, "shardwire.gateway.inbox.max-messages", INBOX_MESSAGES);

    @AutoClose
    private static final FaultyProxy link = FaultyProxy.to(suite.redis().port());

    @RegisterExtension
    final Peers peers = new Peers();

    private final Service gateway = suite.gateway(0);

    @Test
    @Order(1)
    void aReplicaIsNeitherReadyNorListedUntilItHasReachedRedis() {
        List<Service> cutOff = List.of(suite.bus(0), gateway);
        link.refuse();
        cutOff.forEach(service -> service.redis(link).launch());
        suite.naming(0).start();
        for (Service service : cutOff) {
            await().ignoreExceptions().until(() -> health(service, "/liveness").status() == 200);
        }

        // Longer than a replica takes to find the naming service.
        await().during(Duration.ofSeconds(2)).untilAsserted(() -> {
            for (Service service : cutOff) {
                health(service, "/readiness").expect(503);
                assertThat(admin(suite.naming(0)).get("/v1/services").body())
                        .doesNotContain(service.jar().module());
            }
        });

        link.heal();
        cutOff.forEach(service -> service.awaitReady().awaitHealthy());
        suite.awaitRegistered();
    }

    @Test
    @Order(2)
    void playersWhoFillTheirHalvesOfAnInboxKeepOutNeitherAFriendNorTheServer() {
        Hosted target = hosted();

        assertThat(sendUntilRefused(player(), target, "spam")).contains("may fill half");
        assertThat(inboxMessages(target)).isEqualTo(INBOX_MESSAGES / 2);
        assertThat(sendUntilRefused(player(), target, "spam")).contains("is full");

        assertThat(player().send(target.id(), "from a friend")).isEqualTo("delivered");
        assertThat(hosted().send(target.id(), LARGE)).isEqualTo("delivered");
    }

    @Test
    @Order(3)
    void aCrowdOfPlayersCannotFillRedisWithMail() {
        suite.redis().command("CONFIG", "SET", "maxmemory", "96mb");
        for (int i = 0; i < 68; i++) {
            assertThat(sendUntilRefused(player(), hosted(), LARGE)).containsAnyOf("max-total-size", "may fill half");
        }

        Hosted target = hosted();
        assertThat(player().send(target.id(), "from the 69th")).isEqualTo("delivered");
        assertThat(hosted().send(target.id(), LARGE)).isEqualTo("delivered");
        register("roomy").expect(201);
        admin(suite.bus(0)).post("/v1/buses", Map.of("path", "/town")).expect(201);
        admin(suite.bus(0))
                .post("/v1/messages", Map.of("bus", "/town", "topic", "news", "data", LARGE))
                .expect(202);
        suite.services().forEach(service -> health(service, "").expect(200));
        assertThat(suite.redis().info("errorstat_OOM")).isEmpty();
        await().untilAsserted(() -> assertThat(gateway.metric("shardwire_gateway_mail_bytes"))
                .isBetween(0.8 * (32 << 20), 1.0 * (32 << 20)));
    }

    @Test
    @Order(4)
    void aFullRedisShowsInHealthAndOwnersStillConnectReadAndAcknowledge() {
        Hosted bySocket = hosted();
        Hosted byRest = hosted();
        Hosted server = hosted();
        server.send(bySocket.id(), "kept");
        server.send(byRest.id(), "kept");

        suite.redis().fill();

        for (Service service : suite.services()) {
            await().untilAsserted(() ->
                    assertThat(health(service, "").expect(503).body()).contains("Redis is full"));
            health(service, "/liveness").expect(200);
            health(service, "/readiness").expect(200);
            assertThat(service.metric("shardwire_redis_full")).isOne();
        }
        register("refused").expect(503);
        server.post("", message(byRest.id(), "refused")).expect(503);

        // Even through a gateway that was not there before.
        gateway.stop();
        gateway.launch().awaitReady().awaitConnected();
        ObjectPeer owner = player(bySocket.id());
        JsonNode message = owner.receive();
        assertThat(message.path("data").asString()).isEqualTo("kept");
        owner.socket().ok(Map.of("type", "ack", "upTo", message.path("cursor").asString()));
        assertThat(byRest.receive().path("data").asString()).isEqualTo("kept");
        assertThat(List.of(bySocket, byRest)).allMatch(peer -> inboxMessages(peer) == 0);

        suite.redis().makeRoom();
        suite.services().forEach(Service::awaitHealthy);
        gateway.awaitConnected();
    }

    /** Returns the refusal's detail. */
    private static String sendUntilRefused(ObjectPeer sender, Hosted target, String data) {
        JsonNode refusal = Stream.generate(() -> sender.socket().request(sendFrame(target.id(), data)))
                .limit(INBOX_MESSAGES + 1)
                .filter(answer -> answer.has("code"))
                .findFirst()
                .orElseThrow();
        assertThat(refusal.path("code").asString()).isEqualTo("inbox-full");
        return refusal.path("detail").asString();
    }

    /** It sends with an admin's token, as a server does. */
    private Hosted hosted() {
        var peer = new Hosted(admin(gateway), Peers.newId());
        peer.http().put(peer.path(""), Map.of()).expect(201);
        return peer;
    }

    private ObjectPeer player() {
        return player(Peers.newId());
    }

    private ObjectPeer player(String id) {
        return peers.object(gateway.http().token(token(id, "peer")), id, "");
    }

    private static int inboxMessages(Hosted peer) {
        return peer.http().get(peer.path("")).json().at("/inbox/messages").asInt();
    }

    private static Reply register(String id) {
        return admin(suite.naming(0))
                .put("/v1/services/zone/instances/" + id, Map.of("addresses", List.of("h:1"), "ttlSeconds", 0));
    }

    private static Reply health(Service service, String probe) {
        return service.http().get("/actuator/health" + probe);
    }

    private static Http admin(Service service) {
        return service.http().token(suite.tokens().admin());
    }

    private static String token(String subject, String scopes) {
        return suite.tokens().mint(subject, scopes);
    }

    private static ConditionFactory await() {
        return Awaitility.await().pollInterval(Duration.ofMillis(50)).atMost(Duration.ofSeconds(60));
    }
}
