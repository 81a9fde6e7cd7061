package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscriber's deliveries go: a socket, or one page of a feed. It encodes them in its own way.
 * Called on the state loop.
 */
public interface Outlet {
    /** Takes the messages of one subscription. */
    interface Sink {
        /** False if the outlet's {@link Outlet#memory} has no room. The message then stays in the log. */
        boolean offer(OutgoingMessage message);

        /**
         * Takes all of a {@linkplain NumberedBatch#endOfRun run} or none, and is then offered its messages one by one. All
         * sinks get the same list.
         */
        default boolean offerAll(List<OutgoingMessage> run) {
            return false;
        }

        /**
         * False if there is no room for it. Only an outlet with {@link Outlet#transientBytes} is offered one.
         *
         * @param skipped how many earlier ones of its slot this subscription did not get
         */
        default boolean offer(TransientMessage message, long skipped) {
            return false;
        }
    }

    /** Called again when the bus gets another path, so a sink can hold ready what all its messages have in common. */
    Sink open(String sub, BusPath bus);

    ReaderMemory memory();

    default Identity identity() {
        return Identity.socket(memory().subject());
    }

    /** While it is, messages stay in the log, and are read from there after {@link #whenDrained}. */
    boolean isFull();

    /** It takes transient messages while its {@link #memory} holds less than this; none at all if it is 0. */
    default long transientBytes() {
        return 0;
    }

    /** While it does, transient messages wait for it, and none is dropped for coming among retained values. */
    default boolean holdsTransientsBack() {
        return false;
    }

    /** Follows a transient message that has to wait. */
    default void whenReadyForTransients(Runnable resume) {
        whenDrained(resume);
    }

    /** Messages before {@code cursor} may have been missed. */
    void gap(String sub, Cursor cursor);

    /** Nothing up to {@code cursor} is left to deliver. False if there is no room to say so. */
    boolean cursor(String sub, Cursor cursor);

    /** Follows a subscription's retained values, which were those up to {@code cursor}. */
    default void retainedEnd(String sub, Cursor cursor) {}

    /**
     * For a subscription that starts at the oldest message: it misses nothing from this time on.
     *
     * @param erased whether its bus may have had earlier messages under its present path
     */
    default void completeSince(long micros, boolean erased) {}

    void ended(String sub, Refusal why);

    /** Follows each run of deliveries. */
    void flush();

    /** Follows a run that ended at a message which it could not take. */
    void whenDrained(Runnable resume);

    /** It fell so far behind that the log no longer holds what it lacks. */
    void overtaken();

    /**
     * This replica has been without Redis for a while. Delivery goes on by itself when Redis is back.
     *
     * @param sub a subscription whose partition is away; null if all partitions are
     */
    default void stale(@Nullable String sub) {}

    /** The log cannot be read for now; the subscriber keeps trying. */
    default void stalled(Throwable cause) {}
}
