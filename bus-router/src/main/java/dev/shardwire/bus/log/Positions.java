package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.stream.IntStream;

/**
 * A position is a point in the log, packed into a long that sorts as the log does: an entry's number and an index in it. Index 0
 * is the entry's topology changes, and its messages count from 1.
 */
public final class Positions {
    private static final int INDEX_BITS = 22;
    static final int LAST_INDEX = (1 << INDEX_BITS) - 1;

    /** Few entries have more messages than this. */
    private static final byte[][] DIGITS =
            IntStream.range(0, 4_096).mapToObj(Positions::spell).toArray(byte[][]::new);

    private Positions() {}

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

    /** An index as ids and cursors spell it. Nobody changes the array. */
    public static byte[] digitsOf(int index) {
        return index < DIGITS.length ? DIGITS[index] : spell(index);
    }

    private static byte[] spell(int index) {
        return Integer.toString(index).getBytes(US_ASCII);
    }
}
