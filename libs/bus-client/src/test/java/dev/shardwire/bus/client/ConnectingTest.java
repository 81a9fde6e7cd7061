package dev.shardwire.bus.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.wire.Refusal;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConnectingTest extends WithRouter {
    private volatile String token = "wrong";

    @Test
    void aWrongTokenIsTheCauseUntilItIsPutRight() {
        router.requiredToken = "right";
        BusClient client = start(builder().token(() -> token));

        assertThat(refusalOf(publish(client, 1))).hasMessage("unauthorized: Wrong token.");
        assertThat(refusalOf(client.subscribe("/a", ">", message -> {}).ready()))
                .hasMessage("unauthorized: Wrong token.");
        assertThat(refusalOf(client.ready())).hasMessage("unauthorized: Wrong token.");

        token = "right";
        get(client.ready());
        assertThat(client.router()).isPresent();
        get(publish(client, 2));
        assertThat(router.data()).containsExactly("2");
    }

    @Test
    void aTokenThatIsNewEachTimeAndAlwaysWrongIsReportedToo() {
        router.requiredToken = "right";
        AtomicInteger minted = new AtomicInteger();
        BusClient client = start(builder().token(() -> "wrong-" + minted.incrementAndGet()));

        assertThat(refusalOf(publish(client, 1)).status()).isEqualTo(401);
    }

    @Test
    void oneRouterThatRefusesIsPassedOver() {
        try (FakeRouter refusing = new FakeRouter()) {
            refusing.requiredToken = "another";
            BusClient client = start(BusClient.to(refusing.url(), router.url()));
            // The client starts at either, and tries the other after the drop.
            get(publish(client, 1));
            router.dropSockets();
            until(() -> refusing.handshakes.get() > 0);
            get(publish(client, 2));
        }
    }

    @Test
    void anAcceptedSubscriptionOutlastsARefusal() {
        List<String> heard = new CopyOnWriteArrayList<>();
        BusClient client = start(builder().token(() -> token));
        listen(client, message -> heard.add(message.data().toString()));
        router.requiredToken = "right";
        router.dropSockets();
        until(() -> client.router().isEmpty());
        CompletableFuture<Void> connectedAgain = client.ready();
        assertThat(refusalOf(publish(client, 1)).status()).isEqualTo(401);
        assertThat(refusalOf(connectedAgain).status()).isEqualTo(401);

        router.append("2");
        token = "right";

        until(() -> heard.equals(List.of("2")));
    }

    @Test
    void anOutageIsWaitedOut() {
        router.down = true;
        BusClient client = start(builder());
        CompletableFuture<?> ready = client.subscribe("/a", ">", message -> {}).ready();
        CompletableFuture<String> id = publish(client, 1);
        CompletableFuture<Void> connected = client.ready();
        until(() -> router.handshakes.get() >= 3);
        assertThat(connected).isNotDone();

        router.down = false;

        get(connected);
        get(ready);
        assertThat(get(id)).isEqualTo("1");
    }

    @Test
    void closingEndsTheWaitForAConnection() {
        router.down = true;
        BusClient client = start(builder());
        CompletableFuture<Void> connected = client.ready();

        client.close();

        assertThat(refusalOf(connected)).hasMessageContaining("closed");
    }

    @Test
    void aPublishThatTimesOutNamesTheCauseAndSaysThatItNeverLeft() {
        BusClient client =
                start(builder().publishTimeout(Duration.ofMillis(500)).token(() -> {
                    throw new IllegalStateException("the issuer is away");
                }));

        assertThat(refusalOf(publish(client, 1)))
                .hasMessageContainingAll("unavailable", "was not sent", "the issuer is away");
    }

    @Test
    void aServerIsNotToldOfItsOwnTokenByItsCalls() {
        router.requiredToken = "right";
        BusClient client = start(builder().waitOutRefusals().publishTimeout(Duration.ofMillis(300)));
        until(() -> router.handshakes.get() >= 2);

        Refusal refusal = refusalOf(publish(client, 1));

        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal).hasMessageNotContaining("token");
    }

    @Test
    void neitherAJunkUrlNorAFailingTokenSupplierEndsRedialling() {
        AtomicInteger asked = new AtomicInteger();
        BusClient client = start(
                BusClient.to(URI.create("http://127.0.0.1:99999"), router.url()).token(() -> {
                    if (asked.incrementAndGet() <= 2) {
                        throw new NoClassDefFoundError("the supplier's own");
                    }
                    return null;
                }));

        assertThat(get(publish(client, 1))).isEqualTo("1");
    }

    @Test
    void discoveryThroughAClientThatDoesNotWatchTheRoutersSaysSo() {
        router.down = true;
        try (NamingClient naming = NamingClient.to(router.url()).watch("zone").start()) {
            BusClient client = start(BusClient.discover(naming));

            assertThat(refusalOf(publish(client, 1))).hasMessageContaining("does not watch 'bus-router'");
            assertThat(refusalOf(client.subscribe("/a", ">", message -> {}).ready()))
                    .hasMessageContaining("does not watch 'bus-router'");
        }
    }

    /** Older releases let such an address into the registry. */
    @Test
    void discoverySkipsAnAddressThatIsNone() {
        assertThat(Discovery.urlOf("[zz]:1")).isEmpty();
        assertThat(Discovery.urlOf("[::1]:8082")).containsExactly(URI.create("http://[::1]:8082"));
    }
}
