package dev.shardwire.server.redis;

import dev.shardwire.wire.Futures;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.scheduling.support.TaskUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The one thread that touches a service's state. The Redis connections run on it too, so a reply needs no thread hop
 * and no lock. Nothing may block it.
 */
public final class StateLoop implements Executor, AutoCloseable {
    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            1,
            new DefaultThreadFactory("state-loop", true),
            // Lettuce and Reactor Netty make the same choice for their channels.
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    private final EventLoop loop = group.next();
    private final Scheduler scheduler = Schedulers.fromExecutorService(loop, "state-loop");

    public EventLoop eventLoop() {
        return loop;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public boolean inLoop() {
        return loop.inEventLoop();
    }

    /** Queues the task, also when called on the loop. */
    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    /** Starts the work on the loop for each subscriber. One that cancels leaves the work running. */
    public <T> Mono<T> call(Supplier<? extends CompletableFuture<T>> work) {
        // A failure travels as a value, because Reactor logs one that comes after a cancel as an error.
        Supplier<CompletableFuture<Mono<T>>> outcome = () -> submit(work)
                .handle((value, failure) -> failure == null ? Mono.justOrEmpty(value) : Mono.error(failure));
        return Mono.fromFuture(outcome, true).flatMap(Function.identity());
    }

    /**
     * Starts the work on the loop: at once, if that is the calling thread. What it throws or fails with becomes the
     * failure of the result, with no {@code CompletionException} around it.
     */
    <T> CompletableFuture<T> submit(Supplier<? extends CompletableFuture<T>> work) {
        var result = new CompletableFuture<T>();
        Runnable start = () -> {
            try {
                Futures.relay(work.get(), result);
            } catch (RuntimeException e) {
                result.completeExceptionally(e);
            }
        };
        if (inLoop()) {
            start.run();
        } else {
            loop.execute(start);
        }
        return result;
    }

    /**
     * Repeats the task, also after it has thrown. Runs that were missed while the process stood still are not made up
     * for.
     */
    public Future<?> every(Duration period, Runnable task) {
        Runnable logged = TaskUtils.decorateTaskWithErrorHandler(task, TaskUtils.LOG_AND_SUPPRESS_ERROR_HANDLER, true);
        return loop.scheduleWithFixedDelay(logged, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    EventLoopGroup group() {
        return group;
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(1, TimeUnit.SECONDS);
    }
}
