package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.publish;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RepeatingTest extends WithScript {
    @Test
    void onlyUnansweredPublishesAreRepeatedInOrderAndUnderTheSameNumbers() throws InterruptedException {
        CompletableFuture<String> first = publish(client, 1);
        CompletableFuture<String> second = publish(client, 2);
        CompletableFuture<String> third = publish(client, 3);
        CompletableFuture<String> fourth = publish(client, 4);
        String producer = socket.expect("producer").text("id");
        socket.ok(expectPublish(1), "'id':'a'");
        expectPublish(2);
        socket.refuse(expectPublish(3), 404, "not-found");
        expectPublish(4);
        assertThat(refusalOf(third).code()).isEqualTo("not-found");

        reconnect();

        assertThat(socket.expect("producer").text("id")).isNotNull().isEqualTo(producer);
        socket.ok(expectPublish(2), "'id':'b'");
        socket.ok(expectPublish(4), "'id':'d'");
        assertThat(get(first) + get(second) + get(fourth)).isEqualTo("abd");
    }

    @Test
    void aPublishThatOneRouterCannotTakeGoesToTheNext() throws InterruptedException {
        CompletableFuture<String> id = publish(client, 1);
        socket.expect("producer");

        socket.refuse(expectPublish(1), 503, "unavailable");

        connect();
        socket.expect("producer");
        socket.ok(expectPublish(1), "'id':'a'");
        assertThat(get(id)).isEqualTo("a");
    }

    @Test
    void theRouterMayForgetOnlyWhatComesBeforeTheOldestUnanswered() throws InterruptedException {
        CompletableFuture<String> first = publish(client, 1);
        socket.expect("producer");
        socket.ok(expectPublish(1), "'id':'a'");
        get(first);

        long settled = 0;
        for (int number = 2; number <= 100; number++) {
            publish(client, number);
            settled = Math.max(settled, expectPublish(number).integer("settled", 0));
        }

        assertThat(settled).isEqualTo(1);
        reconnect();
        socket.expect("producer");
        for (int number = 2; number <= 100; number++) {
            socket.ok(expectPublish(number), "'id':'b'");
        }
    }

    /** In these tests a publish's data is its number. */
    private Frame expectPublish(long number) throws InterruptedException {
        Frame publish = socket.expect("publish");
        assertThat(publish.integer("seq", 0)).isEqualTo(number);
        assertThat(publish.raw("data")).hasToString("" + number);
        return publish;
    }
}
