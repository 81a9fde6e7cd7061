package dev.shardwire.gateway.message.ace;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes at once. A test returns marks: the top bit of each byte that passes it. */
final class Words {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long TOP_BITS = ONES << 7;

    private Words() {}

    /** Where the array ends, {@code filler} follows. */
    static long at(byte[] bytes, int at, char filler) {
        return at + Long.BYTES <= bytes.length ? (long) LONGS.get(bytes, at) : last(bytes, at, filler);
    }

    static long equalTo(long word, char ascii) {
        return below(word ^ (ONES * ascii), 1);
    }

    /** Marks ASCII bytes only. Without their top bits, no byte's sum carries into the next. */
    static long below(long word, int bound) {
        return ~(((word & ~TOP_BITS) + ONES * (0x80 - bound)) | word) & TOP_BITS;
    }

    /** Marks ASCII bytes only. */
    static long atLeast(long word, char ascii) {
        return ((word & ~TOP_BITS) + ONES * (0x80 - ascii)) & ~word & TOP_BITS;
    }

    /** How many bytes come before the first mark. */
    static int first(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    /** The marks that come before the first of {@code stops}. */
    static long before(long marks, long stops) {
        return marks & (stops - 1) & ~stops;
    }

    static int count(long marks) {
        return (int) (((marks >>> 7) * ONES) >>> 56);
    }

    private static long last(byte[] bytes, int at, char filler) {
        long word = ONES * filler;
        for (int i = bytes.length - 1; i >= at; i--) {
            word = (word << 8) | (bytes[i] & 0xFF);
        }
        return word;
    }
}
