package dev.shardwire.testkit;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a connection has received and the test has not taken yet, in order of arrival. */
final class Mailbox<T> {
    private final Deque<T> items = new ArrayDeque<>();
    private @Nullable String ending;

    synchronized void add(T item) {
        items.add(item);
        notifyAll();
    }

    /** Says that nothing more will come, so that nobody waits in vain. */
    synchronized void end(String how) {
        ending = how;
        notifyAll();
    }

    /** Takes the first match and leaves the rest, or fails the test. */
    synchronized T take(String what, Predicate<T> matches, Duration patience) {
        return poll(matches, patience).orElseThrow(() -> {
            String cause = ending == null ? "within " + patience.toMillis() + " ms" : "before " + ending;
            String others = items.stream().limit(10).toList().toString();
            return new AssertionError(
                    "No %s came %s. %d others did: %.2000s".formatted(what, cause, items.size(), others));
        });
    }

    synchronized Optional<T> poll(Predicate<T> matches, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            for (Iterator<T> each = items.iterator(); each.hasNext(); ) {
                T item = each.next();
                if (matches.test(item)) {
                    each.remove();
                    return Optional.of(item);
                }
            }
            long left = deadline - System.nanoTime();
            if (ending != null || left <= 0) {
                return Optional.empty();
            }
            Unchecked.run(() -> TimeUnit.NANOSECONDS.timedWait(this, left));
        }
    }

    synchronized List<T> drain() {
        List<T> all = List.copyOf(items);
        items.clear();
        return all;
    }
}
