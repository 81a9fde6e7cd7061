package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.publish;
import static dev.shardwire.bus.client.WithRouter.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Partition 1 is the one that fails, and partition 2 works. */
class PartitionedPublishingTest extends WithScript {
    @Test
    void refusedPublishesWaitForTheirPartitionInOrderWhileOthersGoOn() throws InterruptedException {
        CompletableFuture<String> first = publish(client, 1);
        CompletableFuture<String> second = publish(client, 2);
        CompletableFuture<String> third = publish(client, 3);
        grant(socket.expect("producer"), "");
        Frame refused = expectPublish(1);
        accept(expectPublish(2), 2);
        Frame refusedLate = expectPublish(3);
        socket.refuseIn(1, refused);

        Frame claim = socket.expect("producer");
        CompletableFuture<String> fourth = publish(client, 4);
        expectNoPublish();
        socket.refuseIn(1, refusedLate);
        grant(claim, "1");
        List<Frame> repeats = List.of(expectPublish(1), expectPublish(3));
        accept(expectPublish(4), 2);
        repeats.forEach(repeat -> socket.refuseIn(1, repeat));
        assertThat(get(second) + get(fourth)).isEqualTo("m2m4");
        // While the same partitions are away, nothing is repeated.
        grant(socket.expect("producer"), "1");

        claim = socket.expect("producer");
        CompletableFuture<String> fifth = publish(client, 5);
        grant(claim, "");
        for (int seq : List.of(1, 3, 5)) {
            accept(expectPublish(seq), 1);
        }
        assertThat(get(first) + get(third) + get(fifth)).isEqualTo("m1m3m5");
    }

    @Test
    void oneThatWasRefusedInTheNameOfAnotherPartitionIsNotOvertakenWhenItsOwnIsBack() throws InterruptedException {
        publish(client, 1);
        grant(socket.expect("producer"), "1,2");
        socket.refuseIn(1, expectPublish(1));
        Frame claim = socket.expect("producer");
        publish(client, 2);

        grant(claim, "1");

        accept(expectPublish(1), 2);
        accept(expectPublish(2), 2);
    }

    @Test
    void aRouterThatThenLosesAllPartitionsIsLeft() throws InterruptedException {
        CompletableFuture<String> id = publish(client, 1);
        grant(socket.expect("producer"), "1");
        socket.refuseIn(1, expectPublish(1));

        socket.refuse(socket.expect("producer"), 503, "unavailable");

        connect();
        grant(socket.expect("producer"), "");
        accept(expectPublish(1), 1);
        assertThat(get(id)).isEqualTo("m1");
    }

    @Test
    void aPublishThatWaitsTooLongFailsAndIsNotRepeated() throws InterruptedException {
        try (BusClient impatient = BusClient.to(router.url())
                .silence(Duration.ofSeconds(30))
                .publishTimeout(Duration.ofSeconds(2))
                .start()) {
            connect();
            CompletableFuture<String> late = publish(impatient, 1);
            grant(socket.expect("producer"), "1");
            socket.refuseIn(1, expectPublish(1));
            Frame claim = socket.expect("producer");

            assertThat(refusalOf(late)).hasMessageContainingAll("unavailable", "partition", "may have been published");

            publish(impatient, 2);
            grant(claim, "");
            accept(expectPublish(2), 1);
        }
    }

    @Test
    void aPublishThatHangsHoldsUpNeitherTheWindowNorWhatOtherPartitionsMayForget() throws InterruptedException {
        publish(client, 1);
        grant(socket.expect("producer"), "");
        Frame hanging = expectPublish(1);
        for (int seq = 2; seq <= 2100; seq++) {
            publish(client, seq);
        }
        List<Frame> window = new ArrayList<>();
        for (int seq = 2; seq <= 2048; seq++) {
            window.add(expectPublish(seq));
        }
        expectNoPublish();

        window.forEach(publish -> accept(publish, 2));

        List<String> settled = new ArrayList<>();
        for (int seq = 2049; seq <= 2100; seq++) {
            Frame publish = expectPublish(seq);
            accept(publish, 2);
            if (publish.has("settled")) {
                settled.add(publish.raw("settled") + " " + publish.raw("settledIn"));
            }
        }
        assertThat(settled).containsExactly("0 {\"2\":32}");
        accept(hanging, 1);
    }

    @Test
    void aRouterWithOnePartitionGetsAnyNumberAtOnce() throws InterruptedException {
        for (int seq = 1; seq <= 2100; seq++) {
            publish(client, seq);
        }

        socket.ok(socket.expect("producer"));

        List<Frame> all = new ArrayList<>();
        for (int seq = 1; seq <= 2100; seq++) {
            all.add(expectPublish(seq));
        }
        all.forEach(publish -> socket.ok(publish, "'id':'m'"));
    }

    @Test
    void publishesThatWaitForAPartitionLeaveTheWholeQueueToOthers() throws InterruptedException {
        String large = "x".repeat(1_000_000);
        List<CompletableFuture<String>> waiting = new ArrayList<>();
        for (int i = 0; i < 34; i++) {
            waiting.add(publish(client, large));
        }
        grant(socket.expect("producer"), "1");
        List<Frame> refused = new ArrayList<>();
        for (int seq = 1; seq <= 34; seq++) {
            refused.add(expectPublish(seq));
        }
        assertThat(refusalOf(publish(client, large)).code()).isEqualTo("queue-full");
        refused.forEach(publish -> socket.refuseIn(1, publish));
        Frame claim = socket.expect("producer");
        expectNoPublish();

        CompletableFuture<String> oneTooMany = publish(client, large);
        CompletableFuture<String> healthy = publish(client, large);
        expectNoPublish();
        grant(claim, "1");
        socket.refuseIn(1, expectPublish(35));
        accept(expectPublish(36), 2);

        assertThat(get(healthy)).isEqualTo("m36");
        assertThat(refusalOf(oneTooMany)).hasMessageContainingAll("unavailable", "Too many");
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
    }

    /** A subscribe is sent at once, so it would come after any publish that had been. The client has its answer. */
    private void expectNoPublish() throws InterruptedException {
        Subscription marker = client.subscribe("/marker", ">", message -> {});
        socket.refuse(socket.expect("subscribe"), 404, "not-found");
        refusalOf(marker.ready());
    }

    private void grant(Frame claim, String unavailable) {
        socket.ok(claim, "'partitions':4", "'unavailable':[" + unavailable + "]");
    }

    private void accept(Frame publish, int partition) {
        socket.ok(publish, "'id':'m" + publish.integer("seq", 0) + "'", "'partition':" + partition);
    }

    private Frame expectPublish(long seq) throws InterruptedException {
        Frame publish = socket.expect("publish");
        assertThat(publish.integer("seq", 0)).isEqualTo(seq);
        return publish;
    }
}
