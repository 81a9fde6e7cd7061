package dev.shardwire.bench.client;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The loop's thread publishes through a client, and the client's own threads check what arrives. */
final class Floods {
    private static final int LARGEST_BATCH = 256;

    private final Payloads events = Payloads.events();
    private final Loop loop;
    private final int inFlight;
    /** The publisher is woken only when there is room for this many, as a wake-up costs more than a publish. */
    private final int batch;

    Floods(Loop loop, int inFlight) {
        this.loop = loop;
        this.inFlight = inFlight;
        batch = Math.max(1, Math.min(LARGEST_BATCH, inFlight / 4));
    }

    /** A message is in flight until every receiver has it and its publish, if the server answers those, has succeeded. */
    Flood flood(Clients.Publisher publisher, List<Tally> receivers) {
        var answers = new Tally();
        BiConsumer<Object, @Nullable Throwable> onAnswer = (answer, failure) -> {
            if (failure != null) {
                loop.fail(failure);
            } else {
                wakeAt(answers.add(1));
            }
        };
        Sender sender = (first, count) -> {
            int withoutAnswer = 0;
            for (long number = first; number < first + count; number++) {
                CompletableFuture<?> answer = publisher.publish(events.bytes(number));
                if (answer == null) {
                    withoutAnswer++;
                } else {
                    answer.whenComplete(onAnswer);
                }
            }
            answers.add(withoutAnswer);
        };
        return new Flood(List.of(new Lane(sender, receivers, List.of(answers))), inFlight, batch);
    }

    /** A subscriber, which must get each message once and in order. */
    Consumer<byte[]> inOrder(Tally tally) {
        return checking(number -> {
            tally.arrived(number);
            return tally.count();
        });
    }

    /** The workers of a queue, which must do each job once between them. */
    Consumer<byte[]> eachOnce(Tally tally) {
        var done = new BitSet();
        return checking(number -> {
            int job = Math.toIntExact(number);
            synchronized (done) {
                if (done.get(job)) {
                    throw new IllegalStateException("Job " + job + " was done twice");
                }
                done.set(job);
            }
            return tally.add(1);
        });
    }

    /** @param count takes a message's number, and gives how many have arrived */
    private Consumer<byte[]> checking(LongUnaryOperator count) {
        return payload -> {
            try {
                wakeAt(count.applyAsLong(events.numberOf(payload)));
            } catch (RuntimeException e) {
                loop.fail(e);
            }
        };
    }

    private void wakeAt(long count) {
        if (count % batch == 0) {
            loop.wake();
        }
    }
}
