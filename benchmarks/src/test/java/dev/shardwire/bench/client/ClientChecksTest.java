package dev.shardwire.bench.client;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClientChecksTest {
    private static final Payloads EVENTS = Payloads.events();

    private final Loop loop = new Loop();
    private final Floods floods = new Floods(loop, 1);
    private final Tally tally = new Tally();
    private final List<CompletableFuture<byte[]>> replies = new ArrayList<>();
    private final Callers callers = new Callers(loop, 2, request -> {
        var reply = new CompletableFuture<byte[]>();
        replies.add(reply);
        return reply;
    });

    @AfterEach
    void closeLoop() {
        loop.close();
    }

    @Test
    void aSubscriberThatMissesAMessageFailsTheRun() {
        floods.inOrder(tally).accept(EVENTS.bytes(1));
        assertRunFails("1 arrived when 0 was due");
    }

    @Test
    void aPayloadWithAByteMoreFailsTheRun() {
        floods.inOrder(tally).accept(Arrays.copyOf(EVENTS.bytes(0), 129));
        assertRunFails("changed");
    }

    @Test
    void jobsMayComeInAnyOrderButOnlyOnce() {
        Consumer<byte[]> worker = floods.eachOnce(tally);
        worker.accept(EVENTS.bytes(1));
        worker.accept(EVENTS.bytes(0));
        loop.await("two jobs", () -> tally.count() == 2);

        worker.accept(EVENTS.bytes(1));
        assertRunFails("Job 1 was done twice");
    }

    @Test
    void aDeliveredMessageIsInFlightUntilItsPublishIsAnswered() {
        var answer = new CompletableFuture<String>();
        Flood flood = floods.flood(payload -> answer, List.of(tally));
        flood.send();
        tally.arrived(0);
        assertThat(flood.isSettled()).isFalse();

        answer.complete("id");
        assertThat(flood.isSettled()).isTrue();
    }

    @Test
    void aRefusedPublishFailsTheRun() {
        floods.flood(payload -> failedFuture(new IllegalArgumentException("refused")), List.of(tally))
                .send();
        assertRunFails("refused");
    }

    @Test
    void eachReplyStartsTheNextCallUntilTheyAreStopped() {
        callers.send();
        replies.get(0).complete(callers.serve(EVENTS.bytes(0)));
        callers.send();
        assertThat(replies).hasSize(3);

        callers.stop();
        replies.get(1).complete(callers.serve(EVENTS.bytes(1)));
        assertThat(callers.isSettled()).isFalse();
        replies.get(2).complete(callers.serve(EVENTS.bytes(2)));
        assertThat(callers.isSettled()).isTrue();
        assertThat(callers.done()).isEqualTo(3);
    }

    @Test
    void theReplyToAnotherCallFailsTheRun() {
        callers.send();
        replies.get(0).complete(EVENTS.bytes(1));
        assertRunFails("Call 0 got the reply to 1");
    }

    @Test
    void aCallThatIsServedTwiceFailsTheRun() {
        callers.serve(EVENTS.bytes(0));
        callers.serve(EVENTS.bytes(0));
        assertRunFails("0 arrived when 1 was due");
    }

    @Test
    void aCallThatTheResponderNeverSawIsNotSettled() {
        var echoed = new Callers(loop, 1, request -> completedFuture(request));
        echoed.setTrickling(true);
        echoed.send();
        assertThat(echoed.done()).isOne();
        assertThat(echoed.isSettled()).isFalse();
    }

    private void assertRunFails(String cause) {
        assertThatIllegalStateException()
                .isThrownBy(() -> loop.await("nothing", () -> true))
                .withMessageContaining(cause);
    }
}
