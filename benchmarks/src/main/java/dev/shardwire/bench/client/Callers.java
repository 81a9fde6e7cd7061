package dev.shardwire.bench.client;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Rate;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.Workload;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Callers that share a client. Each makes its next call in the callback of its last, so that no thread of ours comes
 * between them. The figure is calls a second.
 */
final class Callers implements Workload {
    private final Payloads events = Payloads.events();
    private final Rate rate = new Rate(this::done);
    private final Loop loop;
    private final Function<byte[], CompletableFuture<byte[]>> client;
    private final List<Caller> callers;
    private boolean trickling;
    private volatile boolean goingOn;
    private volatile boolean timingOne;
    private LongStream.Builder delaysNanos = LongStream.builder();

    Callers(Loop loop, int count, Function<byte[], CompletableFuture<byte[]>> client) {
        this.loop = loop;
        this.client = client;
        callers = IntStream.range(0, count).mapToObj(Caller::new).toList();
    }

    /** The responder's handler: it must get each caller's calls once and in order, and sends their payloads back. */
    byte[] serve(byte[] request) {
        try {
            long number = events.numberOf(request);
            callers.get((int) (number % callers.size())).served.arrived(number / callers.size());
        } catch (RuntimeException e) {
            loop.fail(e);
        }
        return request;
    }

    /** From now on only one calls, and the figure is the median delay in microseconds. Call it while they are settled. */
    void timeOne() {
        timingOne = true;
    }

    @Override
    public void send() {
        goingOn = !trickling;
        for (Caller caller : timingOne ? callers.subList(0, 1) : callers) {
            if (!caller.busy) {
                caller.busy = true;
                caller.call();
            }
        }
    }

    @Override
    public void stop() {
        goingOn = false;
    }

    @Override
    public long done() {
        return callers.stream().mapToLong(caller -> caller.answered.count()).sum();
    }

    @Override
    public boolean isSettled() {
        return callers.stream().allMatch(caller -> !caller.busy && caller.served.count() == caller.answered.count());
    }

    @Override
    public void beginWindow() {
        rate.beginWindow();
        takeDelays();
    }

    @Override
    public DoubleSupplier endWindow() {
        if (!timingOne) {
            return rate.endWindow();
        }
        LongStream.Builder ended = takeDelays();
        return () -> {
            long[] sorted = ended.build().sorted().toArray();
            if (sorted.length == 0) {
                throw new IllegalStateException("Nothing arrived in a whole window");
            }
            return sorted[sorted.length / 2] / 1e3;
        };
    }

    @Override
    public void setTrickling(boolean trickling) {
        this.trickling = trickling;
    }

    private synchronized LongStream.Builder takeDelays() {
        LongStream.Builder taken = delaysNanos;
        delaysNanos = LongStream.builder();
        return taken;
    }

    private synchronized void addDelay(long nanos) {
        delaysNanos.add(nanos);
    }

    private final class Caller {
        final int index;
        final Tally served = new Tally();
        final Tally answered = new Tally();
        volatile boolean busy;

        Caller(int index) {
            this.index = index;
        }

        void call() {
            long number = answered.count() * callers.size() + index;
            byte[] request = events.bytes(number);
            long startNanos = timingOne ? System.nanoTime() : 0;
            client.apply(request)
                    .thenAccept(reply -> onReply(number, reply, startNanos))
                    .whenComplete((nothing, failure) -> {
                        if (failure != null) {
                            loop.fail(failure);
                        }
                    });
        }

        private void onReply(long number, byte[] reply, long startNanos) {
            if (timingOne) {
                addDelay(System.nanoTime() - startNanos);
            }
            if (events.numberOf(reply) != number) {
                throw new IllegalStateException("Call " + number + " got the reply to " + events.numberOf(reply));
            }
            answered.add(1);
            if (goingOn) {
                call();
            } else {
                busy = false;
            }
        }
    }
}
