package dev.shardwire.bus.client;

import static dev.shardwire.bus.client.WithRouter.get;
import static dev.shardwire.bus.client.WithRouter.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkingTest extends WithScript implements JobHandler {
    /** Long enough for a busy machine to extend it in time. */
    private static final long BRIEF_MILLIS = 2_700;

    private final List<Job> started = new CopyOnWriteArrayList<>();
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private String sub;

    @AfterEach
    void releaseHandlers() {
        socket.drop();
        release.complete(null);
    }

    @Test
    void returningIsTheAckAndThrowingTheNack() throws InterruptedException {
        client.work(
                WorkQueue.of("/a", "t", "q")
                        .withPrefetch(2)
                        .withAckTime(Duration.ofMillis(1_500))
                        .withMaxAttempts(3),
                this);
        assertThat(accept("e1").toString())
                .contains("'queue':'q','prefetch':2,'ackSeconds':1.5,'maxAttempts':3".replace('\'', '"'));

        hand("quick", 60_000);
        assertThat(settle("ack").toString()).contains("'id':'quick','attempt':2".replace('\'', '"'));
        hand("bad", 60_000);
        assertThat(settle("nack").toString()).contains("bad").doesNotContain("started");
    }

    @Test
    void aFutureIsTheAckOrTheNack() throws InterruptedException {
        client.workAsync(
                "/a",
                "t",
                "q",
                job -> job.message().id().equals("slow")
                        ? release
                        : CompletableFuture.failedFuture(new IOException("bad")));
        accept("e1");

        hand("slow", 60_000);
        hand("bad", 60_000);

        assertThat(settle("nack").text("id")).isEqualTo("bad");
        release.complete(null);
        assertThat(settle("ack").text("id")).isEqualTo("slow");
    }

    @Test
    void aBlockedJobIsExtendedThroughAnOutageAndHearsWhenItIsLost() throws InterruptedException {
        work();
        hand("slow", BRIEF_MILLIS);

        socket.refuseIn(1, socket.expect("extend"));
        socket.ok(socket.expect("extend"), "'deadlineMs':" + (socket.nowMs() + BRIEF_MILLIS));
        Frame next = socket.expect("extend");
        assertThat(started.get(0).isLost()).isFalse();
        socket.refuse(next, 409, "job-lost");

        get(started.get(0).lost());
        assertThat(started.get(0).isLost()).isTrue();
        release.complete(null);
        hand("quick", 60_000);
        assertThat(settle("ack").text("id")).isEqualTo("quick");
    }

    @Test
    void aJobWhoseExtensionIsNeverAnsweredIsLostWhenItsTimeIsOver() throws InterruptedException {
        work();
        hand("slow", BRIEF_MILLIS);
        socket.expect("extend");

        get(started.get(0).lost());

        assertThat(started.get(0).isLost()).isTrue();
    }

    @Test
    void anExpiredJobNeverStartsAndAnAckIsRepeatedDuringAnOutage() throws InterruptedException {
        work();
        hand("stale", -1);
        hand("quick", 60_000);

        socket.refuseIn(1, socket.expect("ack"));

        assertThat(settle("ack").text("id")).isEqualTo("quick");
        assertThat(started).map(job -> job.message().id()).containsExactly("quick");
    }

    @Test
    void aLostSocketLosesItsJobsAndANewEpochIsAGap() throws InterruptedException {
        work();
        hand("slow", 60_000);
        until(() -> started.size() == 1);

        reconnect();
        assertThat(accept("e1").text("bus")).isEqualTo("bus-7");
        get(started.get(0).lost());
        socket.send("{'type':'error','sub':'%s','status':503,'code':'unavailable'}".formatted(sub));
        socket.expect("unsubscribe");
        accept("e2");
        socket.send("{'type':'error','sub':'%s','status':410,'code':'queue-gone'}".formatted(sub));

        until(() -> heard.contains("queue-gone"));
        assertThat(heard).containsExactly("gap", "queue-gone");
    }

    @Test
    void aPartitionThatIsBrieflyAwayCostsNoRunningJob() throws InterruptedException {
        work();
        hand("slow", 60_000);
        socket.send("{'type':'stale','sub':'%s'}".formatted(sub));
        hand("quick", 60_000);
        settle("ack");

        release.complete(null);

        assertThat(settle("ack").text("id")).isEqualTo("slow");
        hand("quick", 60_000);
        settle("ack");
    }

    @Test
    void aRouterThatIsBrieflyWithoutRedisCostsNoRunningJobNorItsPublish() throws InterruptedException {
        work();
        hand("slow", 60_000);
        until(() -> started.size() == 1);
        socket.send("{'type':'stale'}");
        CompletableFuture<String> result = client.publish("/a", "result", RawJson.NULL);
        socket.refuse(socket.expect("producer"), 503, "unavailable");
        socket.refuse(socket.expect("publish"), 503, "unavailable");
        socket.refuse(socket.expect("producer"), 503, "unavailable");

        settle("producer");
        socket.ok(socket.expect("publish"), "'id':'m1'");
        release.complete(null);

        assertThat(get(result)).isEqualTo("m1");
        assertThat(settle("ack").text("id")).isEqualTo("slow");
        hand("quick", 60_000);
        settle("ack");
    }

    @Test
    void aRouterThatStaysWithoutRedisIsLeftWhenTheJobsTimeIsOver() throws InterruptedException {
        work();
        hand("slow", BRIEF_MILLIS);
        socket.send("{'type':'stale'}");
        socket.expect("extend");

        connect();

        accept("e1");
        assertThat(started.get(0).isLost()).isTrue();
    }

    @Test
    void aJobThatIsOnItsWayToAClosingWorkerUsesNoAttempt() throws InterruptedException {
        CompletableFuture<Void> left = work().closeWithin(Duration.ofSeconds(60));
        Frame drain = socket.expect("drain");
        hand("late", 60_000);
        socket.ok(drain);

        assertThat(settle("nack").toString()).contains("\"started\":false");
        socket.expect("unsubscribe");
        get(left);
        assertThat(started).isEmpty();
    }

    @Test
    void aClosingWorkerStartsNoMoreAndLeavesAfterItsLastAck() throws InterruptedException {
        Worker worker = work();
        hand("slow", 60_000);
        until(() -> started.size() == 1);

        CompletableFuture<Void> left = worker.closeWithin(Duration.ofSeconds(60));
        settle("drain");
        hand("late", 60_000);
        assertThat(settle("nack").text("id")).isEqualTo("late");
        release.complete(null);

        assertThat(settle("ack").text("id")).isEqualTo("slow");
        socket.expect("unsubscribe");
        get(left);
        assertThat(started).singleElement().matches(job -> !job.isLost());
    }

    @Test
    void aJobThatOutlastsTheClosingWorkersPatienceIsLost() throws InterruptedException {
        Worker worker = work();
        hand("slow", 60_000);
        until(() -> started.size() == 1);

        get(worker.closeWithin(Duration.ofMillis(10)));

        socket.expect("drain");
        socket.expect("unsubscribe");
        assertThat(started.get(0).isLost()).isTrue();
    }

    @Override
    public void handle(Job job) throws IOException {
        started.add(job);
        if (job.message().id().equals("slow")) {
            release.join();
        } else if (job.message().id().equals("bad")) {
            throw new IOException("bad");
        }
    }

    @Override
    public void onGap() {
        heard.add("gap");
    }

    @Override
    public void onEnded(Refusal why) {
        heard.add(why.code());
    }

    private Worker work() throws InterruptedException {
        Worker worker = client.work("/a", "t", "q", this);
        accept("e1");
        get(worker.ready());
        return worker;
    }

    private Frame accept(String epoch) throws InterruptedException {
        Frame request = socket.expect("subscribe");
        sub = request.text("sub");
        socket.ok(request, "'bus':'bus-7'", "'path':'/a'", "'epoch':'" + epoch + "'");
        return request;
    }

    private void hand(String id, long millis) {
        socket.send("""
                {'type':'message','sub':'%s','id':'%s','topic':'t','sender':'/a','bus':'/a','data':1,'attempt':2,\
                'expiresInMs':60000,'deadlineMs':%d}""".formatted(sub, id, socket.nowMs() + millis));
    }

    private Frame settle(String type) throws InterruptedException {
        Frame frame = socket.expect(type);
        socket.ok(frame);
        return frame;
    }
}
