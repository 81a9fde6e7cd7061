package dev.shardwire.bus.log;

/**
 * A point in the log, packed into a long that sorts as the log does: an entry's number and an index in it. Index 0
 * is the entry's topology changes, and its messages count from 1.
 */
public final class Position {
    private static final int INDEX_BITS = 22;
    static final int LAST_INDEX = (1 << INDEX_BITS) - 1;

    private Position() {}

    public static long of(long entry, int index) {
        return entry << INDEX_BITS | index;
    }

    /** After all of this entry, so directly before the next. */
    public static long endOf(long entry) {
        return of(entry, LAST_INDEX);
    }

    public static long entry(long position) {
        return position >>> INDEX_BITS;
    }

    public static int index(long position) {
        return (int) (position & LAST_INDEX);
    }
}
