package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.ProxiedConnection;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Routers die and links fail under clients that found them through the naming service. */
class BusFailoverIT {
    private static Suite suite;
    private static NamingClient naming;

    @BeforeAll
    static void start() {
        suite = Suite.of(1, 2, 0).start().awaitRegistered();
        naming = NamingClient.to(URI.create(suite.naming(0).url()))
                .watch("bus-router")
                .start();
    }

    @AfterAll
    static void stop() {
        naming.close();
        suite.close();
    }

    private static Service routerOf(BusClient client) {
        Await.until("a connection", () -> client.router().isPresent());
        return suite.bus(client.router().orElseThrow().getPort() == suite.bus(0).port() ? 0 : 1);
    }

    @Test
    void killedRouterLosesRepeatsAndReordersNothingAndSimulatedDataArrivesWhenDue() {
        Ship ship =
                Ship.with(suite.bus(0).http(), "/B", "/E").bandwidth("/E", 1000).bandwidth("/B", 2000);
        try (BusClient client = BusClient.discover(naming).start();
                BusClient other = BusClient.discover(naming).start()) {
            List<Counting.Listener> listeners =
                    List.of(Counting.listen(client, ship.path("/B")), Counting.listen(other, ship.path("")));
            CompletableFuture<Instant> arrival = new CompletableFuture<>();
            client.subscribe(ship.path("/B"), "telemetry", message -> arrival.complete(Instant.now()));
            Service victim = routerOf(client);
            Counting counting = new Counting(client, ship.path("/E"));
            counting.awaitProgress();
            String id = client.publish(Publication.of(ship.path("/E"), "telemetry", RawJson.NULL)
                            .withSize(600))
                    .join();

            victim.kill();
            counting.awaitProgress();

            int published = counting.finish();
            listeners.forEach(listener -> listener.awaitExactly(published));
            Instant arrived = arrival.orTimeout(20, SECONDS).join();
            JsonNode reached = routerOf(client)
                    .http()
                    .get("/v1/messages/" + id)
                    .expect(200)
                    .json()
                    .path("reached");
            assertThat(texts(reached, "afterMs")).containsExactly("600", "600", "900");
            assertThat(arrived)
                    .isAfter(
                            Instant.parse(reached.path(2).path("at").asString()).minusMillis(50));
            victim.start();
        }
    }

    @Test
    void aSimulationIsTheSameWithARouterKilledHalfwayAndARestartedOneFinishingIt() {
        List<String> undisturbed = new Voyage(42, suite.bus(0)::http).run();

        List<String> disturbed = new Voyage(42, suite.bus(0)::http).run((url, step) -> {
            CompletableFuture<?> unanswered = suite.bus(0).http().sendAsync("POST", url, step);
            suite.bus(0).kill();
            unanswered.cancel(true);
            suite.bus(1).http().post(url, step).expect(200);
            suite.bus(0).start().awaitConnected();
        });

        assertThat(disturbed).isEqualTo(undisturbed);
    }

    @Test
    void clientWhoseAnswersAreLostRepeatsWithoutDuplicates() {
        Ship ship = Ship.with(suite.bus(0).http(), "/B");
        try (FaultyProxy proxy = FaultyProxy.to(suite.bus(0).port());
                BusClient client = BusClient.to(URI.create(proxy.url()))
                        .silence(Duration.ofSeconds(1))
                        .start()) {
            Counting.Listener listener = Counting.listen(client, ship.path("/B"));
            Counting counting = new Counting(client, ship.path("/B"));
            counting.awaitProgress();
            proxy.links().forEach(ProxiedConnection::dropReplies);
            counting.awaitProgress();
            listener.awaitExactly(counting.finish());
        }
    }

    @Test
    void clientReportsWhatItCannotMend() {
        Ship ship = Ship.with(suite.bus(0).http(), "/B");
        CompletableFuture<Refusal> ended = new CompletableFuture<>();
        try (FaultyProxy proxy = FaultyProxy.to(suite.bus(0).port());
                BusClient client = BusClient.to(URI.create(proxy.url()))
                        .publishTimeout(Duration.ofSeconds(1))
                        .start()) {
            assertThat(refusalOf(
                            client.subscribe("/nowhere", ">", message -> {}).ready()))
                    .isEqualTo("not-found");
            assertThat(refusalOf(client.publish(ship.path("/B"), "a", RawJson.of("x".repeat(1 << 20)))))
                    .isEqualTo("too-large");
            client.subscribe(ship.path("/B"), ">", new BusListener() {
                        @Override
                        public void onMessage(Message message) {}

                        @Override
                        public void onEnded(Refusal why) {
                            ended.complete(why);
                        }
                    })
                    .ready()
                    .join();

            proxy.refuse();
            suite.bus(0).http().delete(ship.url("/B")).expect(204);
            assertThat(refusalOf(client.publish(ship.path(""), "a", RawJson.NULL)))
                    .isEqualTo("unavailable");
            proxy.heal();
            assertThat(ended.orTimeout(20, SECONDS).join().code()).isEqualTo("bus-gone");
        }
    }

    private static String refusalOf(CompletableFuture<?> future) {
        return ((Refusal) catchThrowableOfType(ExecutionException.class, () -> future.get(20, SECONDS))
                        .getCause())
                .code();
    }
}
