package dev.shardwire.server.web.feed;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.server.web.feed.Feed.NoNews;
import dev.shardwire.server.web.feed.Feed.Page;
import dev.shardwire.server.web.feed.Feed.Result;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.Refusal;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LongPollTest {
    private static final Page PAGE = new Page(List.of(), "9", false);

    private record Read(String cursor, boolean mayWait, CompletableFuture<Result> result) {}

    private final EmbeddedChannel loop = new EmbeddedChannel();
    private final Draining draining = new Draining();
    private final RecordingFeed feed = new RecordingFeed();
    private final LongPoll poll = new LongPoll(feed, loop.eventLoop(), draining);
    private final CompletableFuture<Boolean> more = new CompletableFuture<>();

    @Test
    void itReadsAgainFromTheNewCursorOnlyOnceThereMayBeMore() {
        var answer = start(Duration.ofHours(1));
        finishRead(new NoNews("2", more));
        assertThat(feed.reads).hasSize(1);

        more.complete(true);
        finishRead(PAGE);

        assertThat(feed.reads).extracting(Read::cursor).containsExactly("1", "2");
        assertThat(answer).isCompletedWithValue(PAGE);
        assertThat(loop.runScheduledPendingTasks()).as("the next timer").isEqualTo(-1);
    }

    @Test
    void withNoWaitItAsksForAPageAtOnce() {
        start(Duration.ZERO);

        assertThat(feed.reads).extracting(Read::mayWait).containsExactly(false);
    }

    @Test
    void theWaitEndsWhenTheTimeIsUp() {
        start(Duration.ofHours(1));
        finishRead(new NoNews("1", more));

        loop.advanceTimeBy(50, MINUTES);
        loop.runPendingTasks();
        assertThat(more).isNotDone();
        loop.advanceTimeBy(10, MINUTES);
        loop.runPendingTasks();
        assertThat(more).isCompletedWithValue(false);
    }

    @Test
    void drainingEndsTheWaitWithALastRead() {
        start(Duration.ofHours(1));
        finishRead(new NoNews("1", more));

        draining.stop();
        loop.runPendingTasks();

        assertThat(more).isCompletedWithValue(false);
        assertThat(feed.reads).extracting(Read::mayWait).containsExactly(true, false);
    }

    @Test
    void aReaderThatLeavesWhileItWaitsLeavesNothingBehind() {
        start(Duration.ofHours(1));
        finishRead(new NoNews("1", more));

        poll.close();

        assertNothingIsLeft();
    }

    @Test
    void aReaderThatLeavesDuringAReadLeavesNothingBehind() {
        start(Duration.ofHours(1));
        poll.close();

        finishRead(new NoNews("1", more));

        assertNothingIsLeft();
    }

    @Test
    void aRefusalArrivesAsItself() {
        Refusal refusal = Refusal.unavailable("Redis is away.");
        List<Throwable> failures = new ArrayList<>();
        poll.next("1", Duration.ZERO).subscribe(page -> {}, failures::add);
        loop.runPendingTasks();

        feed.reads.get(0).result.completeExceptionally(refusal);

        assertThat(failures).containsExactly(refusal);
    }

    private CompletableFuture<Page> start(Duration wait) {
        CompletableFuture<Page> answer = poll.next("1", wait).toFuture();
        loop.runPendingTasks();
        return answer;
    }

    private void finishRead(Result result) {
        loop.runPendingTasks();
        feed.reads.get(feed.reads.size() - 1).result.complete(result);
        loop.runPendingTasks();
    }

    private void assertNothingIsLeft() {
        loop.runPendingTasks();
        assertThat(more).isCompletedWithValue(false);
        assertThat(feed.closed).isTrue();
        assertThat(feed.reads).hasSize(1);
        assertThat(loop.runScheduledPendingTasks()).as("the next timer").isEqualTo(-1);
    }

    private static final class RecordingFeed implements Feed {
        final List<Read> reads = new ArrayList<>();
        boolean closed;

        @Override
        public CompletableFuture<Result> read(String cursor, boolean mayWait) {
            Read read = new Read(cursor, mayWait, new CompletableFuture<>());
            reads.add(read);
            // Chained, as the services' are, which wraps a failure.
            return read.result.thenApply(result -> result);
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
