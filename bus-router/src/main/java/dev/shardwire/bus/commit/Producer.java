package dev.shardwire.bus.commit;

import static java.util.stream.Collectors.joining;

import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client that numbers its publishes, so that it can repeat them after a fault. Where keys cost Redis a write and
 * five minutes of memory for each message, a producer costs one write for each batch: it stores which runs of numbers
 * became which messages, and only until the client says that it has their answers. Each partition
 * stores those that it took.
 */
public final class Producer {
    private static final int MAX_RUNS = 4096;

    private final String name;
    private final String token;
    private final NavigableMap<Long, Run> runs = new TreeMap<>();
    private boolean interrupted;

    private record Run(long firstSeq, long lastSeq, MessageId firstId) {
        static Run parse(String text) {
            String[] parts = text.split(",", -1);
            return new Run(Long.parseLong(parts[0]), Long.parseLong(parts[1]), MessageId.parse(parts[2]));
        }

        String format() {
            return firstSeq + "," + lastSeq + "," + firstId;
        }
    }

    /** @param token marks this socket's claim, so that a late batch from the client's last socket is refused */
    public Producer(String name, String token, String storedRuns) {
        this.name = name;
        this.token = token;
        Stream.of(storedRuns.split(";"))
                .filter(text -> !text.isEmpty())
                .map(Run::parse)
                .forEach(run -> runs.put(run.firstSeq, run));
    }

    /** The client has the answers to all publishes up to this one. The last run stays, to mark how far it got. */
    public void settle(long seq) {
        while (runs.size() > 1 && runs.firstEntry().getValue().lastSeq <= seq) {
            runs.pollFirstEntry();
        }
    }

    /** The highest number that became a message, or 0. */
    public long lastSeq() {
        return runs.isEmpty() ? 0 : runs.lastEntry().getValue().lastSeq;
    }

    /** The message that this number became; null if it became none, or has been settled. */
    public @Nullable MessageId messageOf(long seq) {
        Map.Entry<Long, Run> run = runs.floorEntry(seq);
        return run == null || run.getValue().lastSeq < seq
                ? null
                : run.getValue().firstId.plus(seq - run.getKey());
    }

    /** One publish has an unknown outcome, so accepting a later one could put it ahead of the repeat. */
    public void interrupt() {
        interrupted = true;
    }

    public boolean isInterrupted() {
        return interrupted;
    }

    String token() {
        return token;
    }

    Draft draft() {
        return new Draft();
    }

    private static Refusal mustRepeat() {
        return Refusal.unavailable("Send 'producer' again, then repeat the unanswered publishes in order.");
    }

    /** This producer's part in one plan. */
    final class Draft {
        private final List<Run> added = new ArrayList<>();
        private long lastSeq = lastSeq();

        /**
         * The message that this number became before, or null if the number is new.
         *
         * @param count of the numbers from this one on. Several must all be new
         */
        @Nullable
        MessageId earlier(long seq, int count) {
            if (interrupted) {
                throw mustRepeat();
            }
            if (seq > lastSeq) {
                if (runs.size() + added.size() >= MAX_RUNS) {
                    interrupt();
                    throw Refusal.unavailable("Too many publishes are unsettled. Send 'settled' with them.");
                }
                return null;
            }
            MessageId earlier = messageOf(seq);
            if (earlier != null && count > 1) {
                // Their repeat is judged one by one.
                interrupt();
                throw mustRepeat();
            }
            if (earlier == null) {
                throw new Refusal(
                        409,
                        "out-of-sequence",
                        "'seq' " + seq + " was refused or settled before, and later ones have been published.");
            }
            return earlier;
        }

        /** @param count of the numbers from this one on, whose ids count up too */
        void add(long seq, MessageId id, int count) {
            long end = seq + count - 1;
            Run last = added.isEmpty() ? null : added.get(added.size() - 1);
            if (last != null
                    && seq == lastSeq + 1
                    && last.firstId.plus(seq - last.firstSeq).equals(id)) {
                added.set(added.size() - 1, new Run(last.firstSeq, end, last.firstId));
            } else {
                added.add(new Run(seq, end, id));
            }
            lastSeq = end;
        }

        void claimIn(Write write) {
            if (!added.isEmpty()) {
                Stream<Run> all = Stream.concat(runs.values().stream(), added.stream());
                write.producers()
                        .add(new Write.Claim(name, token, all.map(Run::format).collect(joining(";"))));
            }
        }

        void committed(String idPrefix) {
            added.forEach(run -> runs.put(run.firstSeq, new Run(run.firstSeq, run.lastSeq, run.firstId.in(idPrefix))));
        }
    }
}
