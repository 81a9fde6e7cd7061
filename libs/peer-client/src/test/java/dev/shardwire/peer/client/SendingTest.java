package dev.shardwire.peer.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SendingTest extends WithGateway {
    @Test
    void sendsAreRepeatedInOrderUnderTheirNumbers() throws InterruptedException {
        connect();
        var sent = IntStream.range(0, 3)
                .mapToObj(n -> client.send("Ben", "NOTE", RawJson.of(n)))
                .toList();
        Frame first = expectSend(1, 0);
        expectSend(2, 1);
        expectSend(3, 2);
        socket.ok(first, "'id':'a'");
        get(sent.get(0));

        reconnect();

        Frame probe = expectSend(2, 0);
        roundTrip();
        socket.ok(probe, "'id':'b'");
        socket.ok(expectSend(3, 0), "'id':'c'");
        assertThat(sent).extracting(send -> get(send).id()).containsExactly("a", "b", "c");
    }

    @Test
    void aRefusedSendFailsAloneAndThoseBehindItGoOn() throws InterruptedException {
        connect();
        CompletableFuture<Delivery> first = client.send("Ben", "NOTE", ONE);
        CompletableFuture<Delivery> second = client.send("Ben", "NOTE", ONE);
        Frame refused = expectSend(1, 0);
        Frame behind = expectSend(2, 1);

        socket.refuse(refused, 422, "no-handler");
        socket.refuse(behind, 409, "out-of-sequence");
        socket.ok(expectSend(2, 0), "'id':'b'");

        assertThat(refusalOf(first).code()).isEqualTo("no-handler");
        assertThat(get(second).id()).isEqualTo("b");
    }

    @Test
    void eachTargetAndPriorityHasAnOrderOfItsOwn() throws InterruptedException {
        connect();
        client.send("/a", "NOTE", ONE);
        client.send("Cy", "NOTE", ONE);
        client.send(Send.of("/a", "NOTE", ONE).withPriority(Send.Priority.ALERT));
        client.send("/a/", "NOTE", ONE);

        List.of(expectSend(1, 0), expectSend(2, 0), expectSend(3, 0), expectSend(4, 1))
                .forEach(socket::ok);
    }

    @Test
    void aSendThatAnOutageOutlastsSaysWhetherItMayHaveArrived() throws InterruptedException {
        client = builder().sendTimeout(Duration.ofMillis(1)).build();
        connect();
        CompletableFuture<Delivery> lost = client.send("Ben", "NOTE", ONE);
        socket.expect("send");
        socket.drop();
        hears("connected false");

        assertThat(refusalOf(lost)).hasMessageContainingAll("unavailable", "may have been delivered");
        assertThat(refusalOf(client.send("Ben", "NOTE", ONE)))
                .hasMessageContainingAll("unavailable", "was not delivered");
    }

    @Test
    void transientAndUnrepeatedSendsAreNeitherNumberedNorRepeated() throws InterruptedException {
        assertThat(refusalOf(client.send(Send.of("Ben", "POS", ONE).asTransient())))
                .hasMessageContaining("not sent");
        connect();
        CompletableFuture<Delivery> moved =
                client.send(Send.of("Ben", "POS", ONE).replacing("ann"));
        CompletableFuture<Delivery> once =
                client.send(Send.of("Ben", "NOTE", ONE).withoutRepeats());
        assertThat(expectSend(0, 0).toString()).contains("\"transient\":true", "\"replaces\":\"ann\"");
        expectSend(0, 0);

        reconnect();

        assertThat(refusalOf(moved).isUnavailable()).isTrue();
        assertThat(refusalOf(once).isUnavailable()).isTrue();
        roundTrip();
    }

    @Test
    void whatCanNeverBeSentFailsAtOnce() {
        assertThat(refusalOf(client.send("Ben", "NOTE", RawJson.of("x".repeat(1 << 20))))
                        .code())
                .isEqualTo("too-large");
        assertThat(refusalOf(client.send("Ben", "NOTE", new RawJson(new byte[] {'{'})))
                        .code())
                .isEqualTo("bad-json");
        assertThat(refusalOf(client.send("", "NOTE", ONE)).code()).isEqualTo("bad-request");
    }

    @Test
    void unansweredSendsHaveABound() {
        client = builder().sendTimeout(Duration.ofSeconds(1)).build();
        Send large = Send.of("Ben", "NOTE", RawJson.of("x".repeat(1_000_000)));
        CountDownLatch sent = new CountDownLatch(1);
        // With the loop held, none of them can time out and make room.
        client.loop().submit(() -> sent.await(20, SECONDS));

        var sends = IntStream.range(0, 40).mapToObj(n -> client.send(large)).toList();
        sent.countDown();

        assertThat(refusalOf(sends.get(39)).code()).isEqualTo("queue-full");
    }

    @Test
    void closingWaitsForAnAnswer() throws InterruptedException {
        connect();
        CompletableFuture<Delivery> sent = client.send("Ben", "NOTE", ONE);
        CompletableFuture<Void> closed = client.closeAsync();

        socket.ok(socket.expect("send"), "'id':'a'");

        assertThat(get(sent).id()).isEqualTo("a");
        get(closed);
        assertThatThrownBy(() -> get(client.send("Ben", "NOTE", ONE))).hasCauseInstanceOf(IllegalStateException.class);
    }

    private Frame expectSend(long seq, long after) throws InterruptedException {
        Frame send = socket.expect("send");
        assertThat(List.of(send.integer("seq", 0), send.integer("after", 0))).containsExactly(seq, after);
        return send;
    }
}
