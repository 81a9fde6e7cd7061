package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.publish;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ClosingTest extends WithScript {
    @Test
    void closingWaitsForTheAnswersToEarlierPublishesAndRefusesLaterOnes() throws InterruptedException {
        CompletableFuture<String> id = publish(client, 1);
        socket.expect("producer");
        Frame unanswered = socket.expect("publish");

        CompletableFuture<Void> gone = client.closeAsync();

        assertThatThrownBy(() -> get(publish(client, 2))).hasRootCauseMessage("The bus client is closed.");
        socket.ok(unanswered, "'id':'a'");
        assertThat(get(id)).isEqualTo("a");
        get(gone);
        until(() -> !socket.isOpen());
    }

    @Test
    void aPublishThatIsNeverAnsweredFailsAsUncertain() throws InterruptedException {
        CompletableFuture<String> id = publish(client, 1);
        socket.expect("producer");

        client.close();

        assertThat(refusalOf(id)).hasMessageContainingAll("unavailable", "closed", "may have been published");
    }

    @Test
    void subscriptionsThatWaitOrComeLaterAreCancelled() throws InterruptedException {
        Subscription waiting = client.subscribe("/a", ">", message -> {});
        socket.expect("subscribe");

        client.close();

        Subscription late = client.subscribe("/a", ">", message -> {});
        until(() -> waiting.ready().isCancelled() && late.ready().isCancelled());
    }

    @Test
    void aClosedClientSaysSoHoweverMuchIsPublished() {
        client.closeAsync();
        RawJson large = RawJson.of("x".repeat(1_000_000));

        for (int i = 0; i < 40; i++) {
            assertThatThrownBy(() -> get(client.publish(Publication.of("/a", "b", large))))
                    .hasRootCauseMessage("The bus client is closed.");
        }
    }

    @Test
    void aClosedSubscriptionIsGivenUpAndNotMadeAgain() throws InterruptedException {
        Subscription closed = client.subscribe("/closed", ">", message -> {});
        String sub = socket.expect("subscribe").text("sub");

        closed.close();

        assertThat(socket.expect("unsubscribe").text("sub")).isEqualTo(sub);
        reconnect();
        client.subscribe("/kept", ">", message -> {});
        assertThat(socket.expect("subscribe").text("bus")).isEqualTo("/kept");
    }
}
