package dev.shardwire.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Prints what a client's listener hears, and keeps the command running until the stream ends. */
final class Follower {
    private static final long CHECK_EVERY_MILLIS = 250;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

    private final Terminal terminal;
    private final Remote remote;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable RuntimeException failure;
    private long left;

    /** The option of every stream. */
    static final class Count {
        @Option(
                names = {"-n", "--count"},
                paramLabel = "N",
                description = "Stop after so many.")
        long most = Long.MAX_VALUE;
    }

    Follower(Terminal terminal, Remote remote, Count count) {
        if (count.most < 1) {
            throw Failure.usage("--count must be at least 1. Leave it out to go on until Ctrl-C.");
        }
        this.terminal = terminal;
        this.remote = remote;
        left = count.most;
    }

    static String timeOfDay() {
        return TIME.format(LocalTime.now(ZoneId.systemDefault()));
    }

    /** Prints one of the lines that {@code --count} counts. A client would only log what its listener throws. */
    synchronized void item(Supplier<String> line) {
        print(line);
        if (--left == 0) {
            ended.countDown();
        }
    }

    synchronized void print(Supplier<String> line) {
        if (ended.getCount() > 0) {
            try {
                terminal.print(line.get());
            } catch (RuntimeException e) {
                fail(e);
            }
        }
    }

    void note(String line) {
        if (ended.getCount() > 0) {
            terminal.note(line);
        }
    }

    void fail(RuntimeException why) {
        if (ended.getCount() > 0) {
            failure = why;
            ended.countDown();
        }
    }

    /**
     * Returns once the count is reached.
     *
     * @param probe any call. It is made during an outage, as the client would offer an expired token for ever
     */
    void follow(BooleanSupplier isCurrent, Supplier<CompletableFuture<?>> probe) {
        boolean wasCurrent = true;
        CompletableFuture<?> probing = CompletableFuture.completedFuture(null);
        while (!hasEnded()) {
            boolean current = isCurrent.getAsBoolean();
            if (current != wasCurrent) {
                note(current ? "Following again." : "Lost " + remote + ". Trying again.");
                wasCurrent = current;
            }
            if (!current && probing.isDone()) {
                probing = probe.get().whenComplete((answer, why) -> {
                    if (why != null && Futures.hasCode(why, "unauthorized")) {
                        fail(remote.explain(why));
                    }
                });
            }
        }
        RuntimeException why = failure;
        if (why != null) {
            throw why;
        }
    }

    private boolean hasEnded() {
        try {
            return ended.await(CHECK_EVERY_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            throw Failure.interrupted();
        }
    }
}
