package dev.shardwire.server.web.feed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.server.web.feed.Feed.NoNews;
import dev.shardwire.server.web.feed.Feed.Page;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Reads one request's {@link Feed} until it has a page, the time is up or the replica drains. */
final class LongPoll {
    private final Feed feed;
    private final ScheduledExecutorService loop;
    private final Draining draining;

    // Touched only on the loop.
    private CompletableFuture<Boolean> more = CompletableFuture.completedFuture(false);
    private boolean closed;

    LongPoll(Feed feed, ScheduledExecutorService loop, Draining draining) {
        this.feed = feed;
        this.loop = loop;
        this.draining = draining;
    }

    /** Call it again only once the page has been written. After a cancel, only {@link #close} may follow. */
    Mono<Page> next(@Nullable String cursor, Duration wait) {
        return Mono.create(sink -> {
            long deadlineNanos = System.nanoTime() + wait.toNanos();
            loop.execute(() -> read(cursor, deadlineNanos, sink));
        });
    }

    void close() {
        loop.execute(() -> {
            closed = true;
            stopWaiting();
            feed.close();
        });
    }

    private void read(@Nullable String cursor, long deadlineNanos, MonoSink<Page> sink) {
        if (closed) {
            return;
        }
        boolean mayWait = deadlineNanos - System.nanoTime() > 0 && !draining.isDraining();
        try {
            feed.read(cursor, mayWait).whenComplete((result, failure) -> {
                if (result instanceof Page page) {
                    sink.success(page);
                } else if (result instanceof NoNews noNews) {
                    await(noNews, deadlineNanos, sink);
                } else {
                    sink.error(Futures.causeOf(failure));
                }
            });
        } catch (RuntimeException e) {
            sink.error(e);
        }
    }

    private void await(NoNews noNews, long deadlineNanos, MonoSink<Page> sink) {
        more = noNews.more();
        if (closed) {
            stopWaiting();
            return;
        }

        Future<?> timer = loop.schedule(this::stopWaiting, deadlineNanos - System.nanoTime(), NANOSECONDS);
        Disposable drain = draining.started().subscribe(started -> loop.execute(this::stopWaiting));
        more.thenRun(() -> {
            timer.cancel(false);
            drain.dispose();
            // Queued, because the service may be in the middle of the change that it has announced.
            loop.execute(() -> read(noNews.cursor(), deadlineNanos, sink));
        });
    }

    private void stopWaiting() {
        more.complete(false);
    }
}
