package dev.shardwire.bus.api;

import dev.shardwire.bus.commit.Producer;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * What a socket's {@code producer} frame claimed: a {@link Producer} in each partition, since the numbers must be stored
 * in one step with their messages. A partition that is away keeps no other from being claimed.
 */
final class SocketProducer {
    /** For each partition, the last {@code seq} whose {@code ok} came from it. */
    static final class SettledIn extends HashMap<Integer, @Nullable Long> {
        private static final long serialVersionUID = 1;
    }

    private final String name;
    private final String owner;
    private final List<Replica> replicas;
    private final @Nullable Producer[] claimed;
    private final @Nullable Throwable[] failures;

    /** Only a number up to this one can be a repeat. */
    private long highestSeq;

    /** @param subject of the socket's token; empty for none */
    SocketProducer(String id, String subject, List<Replica> replicas) {
        name = id + '\n' + subject;
        owner = subject.isEmpty() ? id : subject;
        this.replicas = replicas;
        claimed = new Producer[replicas.size()];
        failures = new Throwable[replicas.size()];
    }

    /** Whether the same frame has come again, to make up for a fault in some partition. */
    boolean isRepairedBy(SocketProducer next) {
        return name.equals(next.name) && replicas.stream().anyMatch(this::needsClaim);
    }

    /** Claims it where that is needed, and completes with the partitions in which that failed, unless it did in all. */
    CompletableFuture<List<Integer>> claim() {
        CompletableFuture<?>[] claims =
                replicas.stream().filter(this::needsClaim).map(this::claimIn).toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(claims).thenApply(done -> {
            List<Integer> failed = replicas.stream()
                    .filter(this::needsClaim)
                    .map(Replica::number)
                    .toList();
            if (failed.size() == replicas.size()) {
                throw new CompletionException(failures[0]);
            }
            return failed;
        });
    }

    /** @throws Refusal why it could not be claimed there */
    Producer in(Replica replica) {
        Producer producer = claimed[replica.number()];
        if (producer != null) {
            return producer;
        }
        Refusal why = failures[replica.number()] instanceof Refusal refusal
                ? refusal
                : Refusal.unavailable("Send 'producer' again.");
        // The frame itself succeeded if other partitions took it, and only a 503 has a client send it again.
        throw Arrays.stream(claimed).anyMatch(Objects::nonNull) ? Refusal.unavailable(why.detail()) : why;
    }

    /** Notes that these numbers have come, and says whether any of them may have come before. */
    boolean mayRepeat(long firstSeq, int count) {
        boolean mayRepeat = firstSeq <= highestSeq;
        highestSeq = Math.max(highestSeq, firstSeq + count - 1);
        return mayRepeat;
    }

    /** The partition that has published this number already, wherever its bus may be by now. */
    @Nullable
    Replica publisherOf(long seq) {
        for (Replica replica : replicas) {
            Producer producer = claimed[replica.number()];
            if (producer != null && producer.messageOf(seq) != null) {
                return replica;
            }
        }
        return null;
    }

    void settle(long seq) {
        for (int partition = 0; partition < claimed.length; partition++) {
            settle(partition, seq);
        }
    }

    void settle(SettledIn seqs) {
        seqs.forEach((partition, seq) -> {
            if (partition < 0 || partition >= claimed.length || seq == null) {
                throw Refusal.badRequest(
                        "'settledIn' must give a 'seq' for partitions from 0 to " + (claimed.length - 1) + ".");
            }
            settle(partition, seq);
        });
    }

    void interruptIn(Replica replica) {
        Producer producer = claimed[replica.number()];
        if (producer != null) {
            producer.interrupt();
        }
    }

    private void settle(int partition, long seq) {
        Producer producer = claimed[partition];
        if (producer != null) {
            producer.settle(seq);
        }
    }

    private boolean needsClaim(Replica replica) {
        Producer producer = claimed[replica.number()];
        return producer == null || producer.isInterrupted();
    }

    private CompletableFuture<?> claimIn(Replica replica) {
        return replica.redis().claim(name, owner).handle((producer, failure) -> {
            claimed[replica.number()] = producer;
            failures[replica.number()] = failure == null ? null : Futures.causeOf(failure);
            highestSeq = failure == null ? Math.max(highestSeq, producer.lastSeq()) : highestSeq;
            return true;
        });
    }
}
