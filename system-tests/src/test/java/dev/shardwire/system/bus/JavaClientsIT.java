package dev.shardwire.system.bus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.testkit.Tokens;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every call of a Java client ends, with a result or its true cause, and one bad call harms no other. */
@SharedSuite(Setup.TOKEN_MODE)
@Tag("slow")
class JavaClientsIT {
    private static final String WRONG = Tokens.withRandomSecret().admin();

    private final Suite suite;
    private final String admin;
    private final Http router;
    private volatile String token;

    record Padded(int number, String padding) {}

    JavaClientsIT(Suite suite) {
        this.suite = suite;
        admin = suite.tokens().admin();
        router = suite.bus(0).http().token(admin);
        token = admin;
    }

    @Test
    void aWrongTokenIsTheCauseOfEveryFailureUntilItIsPutRight() {
        Ship ship = Ship.with(router, "/B");
        token = WRONG;
        try (NamingClient naming = naming().start();
                BusClient direct = bus().start();
                BusClient discovering =
                        BusClient.discover(naming).token(() -> admin).start()) {
            assertThat(List.of(
                            naming.lookup("zone", "wrong"),
                            naming.ready(),
                            naming.register(Registration.of("zone", "wrong", "127.0.0.1:1")),
                            naming.unregister("zone", "never"),
                            direct.publish(ship.path("/B"), "a", RawJson.NULL),
                            direct.subscribe(ship.path("/B"), "a", message -> {})
                                    .ready(),
                            discovering.publish(ship.path("/B"), "a", RawJson.NULL)))
                    .allSatisfy(call -> assertThat(refusalOf(call).code()).isEqualTo("unauthorized"));

            token = admin;

            assertThat(get(naming.lookup("zone", "wrong"))).isEmpty();
            get(naming.ready());
            get(naming.register(Registration.of("zone", "right", "127.0.0.1:1")));
            get(direct.publish(ship.path("/B"), "a", RawJson.NULL));
            Await.until("discovery", () -> discovering.router().isPresent());
        }
    }

    @Test
    void aTokenThatMayNotReadWhatIsWatchedIsTheCauseToo() {
        token = suite.tokens().mint("zone", "naming:read naming:write", Map.of("services", List.of("zone")));
        try (NamingClient greedy = naming().watch("chat").start();
                NamingClient narrow = naming().start();
                BusClient bus = BusClient.discover(narrow).start()) {
            assertThat(List.of(
                            greedy.register(Registration.of("zone", "greedy", "127.0.0.1:1")),
                            greedy.lookup("zone", "greedy"),
                            bus.publish("/any", "a", RawJson.NULL)))
                    .allSatisfy(call -> assertThat(refusalOf(call).code()).isEqualTo("forbidden"));
        }
    }

    @Test
    void aPlayerIsNotBlamedForTheGatewaysOwnToken() {
        try (TestRedis redis = TestRedis.start();
                Service gateway = Service.of(Jar.GATEWAY)
                        .redis(redis)
                        .naming(suite.naming(0))
                        .tokenMode(suite.tokens())
                        .set("shardwire.auth.service-token", WRONG)
                        .launch()) {
            Http player = gateway.awaitHealthy().http().token(admin);
            Await.until("the refusals", () -> gateway.log().contains("Cannot reach the naming service"));

            player.put("/v1/peers/Ann", Map.of());
            player.post("/v1/peers/Ann/messages?wait=5", Map.of("target", "Nobody", "prefix", "chat", "data", 1))
                    .expect(503);
        }
    }

    @Test
    void aListenerThatWaitsKeepsItsClientRegistered() {
        CompletableFuture<Optional<Entry>> seenFromInside = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        try (NamingClient naming = naming().watch("lobby").start()) {
            naming.addListener(new NamingListener() {
                @Override
                public void onChanges(List<Change> changes) {
                    seenFromInside.complete(naming.lookup("lobby", "1").join());
                    release.join();
                }
            });
            get(naming.register(Registration.of("lobby", "1", "127.0.0.1:1")));
            assertThat(get(seenFromInside)).isPresent();

            get(naming.register(Registration.of("lobby", "2", "127.0.0.1:2")));

            Await.until("the view", () -> naming.view().instances("lobby").size() == 2);
            release.complete(null);
        }
    }

    @Test
    void aStuckListenerLeavesTheRouterAndComesBackForTheRest() {
        Ship ship = Ship.with(router, "/B");
        CompletableFuture<Void> release = new CompletableFuture<>();
        Counting.Listener counting = new Counting.Listener();
        try (BusClient client = bus().start()) {
            get(client.subscribe(ship.path("/B"), "count", message -> {
                        release.join();
                        counting.onNumber(message.data().as(Padded.class).number());
                    })
                    .ready());
            for (int from = 0; from < 20_000; from += 5_000) {
                IntStream.range(from, from + 5_000)
                        .mapToObj(n -> RawJson.of(new Padded(n, "x".repeat(1_400))))
                        .map(data -> client.publish(ship.path("/B"), "count", data))
                        .toList()
                        .forEach(JavaClientsIT::get);
            }
            Await.until("the pause", () -> suite.bus(0).metric("shardwire_bus_subscriptions") == 0);

            release.complete(null);

            counting.awaitExactly(20_000);
        }
    }

    @Test
    void halfAnEmojiInAKeyIsRefusedUnderItsOwnRef() {
        String batch = "[{\"type\":\"ping\",\"data\":{\"nick\\ud83d\":1},\"ref\":1},{\"type\":\"ping\",\"ref\":2}]";
        for (Service service : List.of(suite.naming(0), suite.bus(0))) {
            try (TestSocket socket = service.http().token(admin).socket("/v1/ws")) {
                socket.send(batch);
                assertThat(socket.awaitRef(1).path("detail").asString()).contains("surrogate");
                assertThat(socket.awaitRef(2).path("type").asString()).isNotEqualTo("error");
            }
        }
    }

    @Test
    void aCallThatClosesTheSocketFailsAlone() {
        Ship ship = Ship.with(router, "/B");
        String huge = "x".repeat(5 << 20);
        try (NamingClient naming = naming().start();
                BusClient bus = bus().maxMessageBytes(8 << 20).start()) {
            Registration good = Registration.of("zone", "good", "127.0.0.1:1");
            List<CompletableFuture<?>> bad = List.of(
                    naming.register(
                            Registration.of("zone", "huge", "127.0.0.1:1").withMetadata(Map.of("a", huge))),
                    bus.publish(ship.path("/B"), "a", new RawJson(("\"" + huge + "\"").getBytes(UTF_8))));
            List<CompletableFuture<?>> behind =
                    List.of(naming.register(good), bus.publish(ship.path("/B"), "a", RawJson.NULL));

            assertThat(bad)
                    .allSatisfy(call -> assertThat(refusalOf(call).code()).isEqualTo("too-large"));
            behind.forEach(JavaClientsIT::get);
            assertThat(refusalOf(naming.register(Registration.of("zone", "none", "[zz]:1"))))
                    .hasMessageContaining("addresses[0]");
        }
    }

    private NamingClient.Builder naming() {
        return NamingClient.to(URI.create(suite.naming(0).url())).token(() -> token);
    }

    private BusClient.Builder bus() {
        return BusClient.to(URI.create(suite.bus(0).url())).token(() -> token);
    }

    private static <T> T get(CompletableFuture<T> future) {
        return future.orTimeout(20, SECONDS).join();
    }

    private static Refusal refusalOf(CompletableFuture<?> future) {
        return (Refusal) catchThrowableOfType(ExecutionException.class, () -> future.get(20, SECONDS))
                .getCause();
    }
}
