package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.publish;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.testkit.ScriptedService;
import dev.shardwire.testkit.ScriptedService.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DiscoveryTest {
    private final ScriptedService namingService = new ScriptedService();
    private final NamingClient naming = NamingClient.to(namingService.url())
            .silence(Duration.ofSeconds(30))
            .watch("bus-router")
            .start();
    private Socket registry;
    private int revision;

    @BeforeEach
    void greet() throws InterruptedException {
        registry = namingService.accept();
        registry.ok(registry.expect("hello"));
        registry.ok(registry.expect("listed"));
    }

    @AfterEach
    void stop() {
        naming.close();
        namingService.close();
    }

    @Test
    void aPublishWaitsForARouterToRegisterAndTheClientFollowsToItsSuccessor() {
        try (FakeRouter first = new FakeRouter();
                FakeRouter second = new FakeRouter();
                BusClient client = BusClient.discover(naming).start()) {
            CompletableFuture<String> id = publish(client, 1);
            list(entry("first", first.url(), "up"));
            get(id);

            list(entry("second", second.url(), "up"));
            first.dropSockets();
            until(() -> client.router().equals(Optional.of(second.url())));
            get(publish(client, 2));

            assertThat(first.data()).containsExactly("1");
            assertThat(second.data()).containsExactly("2");
        }
    }

    @Test
    void onlyRoutersThatAreUpAreDialled() {
        URI up = URI.create("http://127.0.0.1:1");

        list(entry("up", up, "up"), entry("leaving", URI.create("http://127.0.0.1:2"), "draining"));

        assertThat(new Discovery(naming).get()).containsExactly(up);
    }

    @Test
    void aTokenThatMayNotReadTheRoutersIsTheCause() throws InterruptedException {
        list();
        try (BusClient client = BusClient.discover(naming).start()) {
            CompletableFuture<String> id = publish(client, 1);
            // The publish is waiting by the time that the loop has run this.
            get(CompletableFuture.runAsync(() -> {}, client.loop()));

            registry.refuse(registry.expect("lookup"), 403, "forbidden");

            assertThat(refusalOf(id)).hasMessageContainingAll("forbidden", "will not list the routers");
        }
    }

    private void list(String... entries) {
        registry.send("{'type':'sync','mode':'snapshot','epoch':'e','revision':%d,'entries':[%s],'tombstones':[]}"
                .formatted(++revision, String.join(",", entries)));
        until(() ->
                naming.view().cursor().filter(at -> at.revision() == revision).isPresent());
    }

    private static String entry(String id, URI url, String status) {
        return "{'service':'bus-router','id':'%s','addresses':['%s'],'metadata':{},'status':'%s','epoch':'e','revision':1}"
                .formatted(id, url.getAuthority(), status);
    }
}
