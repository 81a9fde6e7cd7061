package dev.shardwire.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads received bytes where they lie. A search that finds nothing returns -1. */
public final class Scan {
    static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final long ONES = 0x0101010101010101L;
    private static final int EXCERPT_BYTES = 400;

    private Scan() {}

    public static int indexOf(byte[] bytes, int from, int to, int wanted) {
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            long zeroWhereEqual = (long) WORDS.get(bytes, at) ^ (ONES * wanted);
            long matches = (zeroWhereEqual - ONES) & ~zeroWhereEqual & (ONES << 7);
            if (matches != 0) {
                return at + Long.numberOfTrailingZeros(matches) / 8;
            }
        }
        for (; at < to; at++) {
            if (bytes[at] == wanted) {
                return at;
            }
        }
        return -1;
    }

    /** Where the first occurrence of an ASCII pattern ends. */
    public static int after(byte[] bytes, int from, int to, byte[] pattern) {
        int at = indexOf(bytes, from, to, pattern[0]);
        while (at >= 0 && !startsWith(bytes, at, to, pattern)) {
            at = indexOf(bytes, at + 1, to, pattern[0]);
        }
        return at < 0 ? -1 : at + pattern.length;
    }

    public static boolean startsWith(byte[] bytes, int from, int to, byte[] pattern) {
        if (from + pattern.length > to) {
            return false;
        }
        // Patterns are too short for Arrays.equals to pay.
        for (int i = 0; i < pattern.length; i++) {
            if (bytes[from + i] != pattern[i]) {
                return false;
            }
        }
        return true;
    }

    public static long decimal(byte[] bytes, int from, int to) {
        long value = 0;
        for (int at = from; at < to && bytes[at] >= '0' && bytes[at] <= '9'; at++) {
            value = value * 10 + bytes[at] - '0';
        }
        return value;
    }

    public static long bigEndian(byte[] bytes, int from, int width) {
        long value = 0;
        for (int at = from; at < from + width; at++) {
            value = (value << 8) | (bytes[at] & 0xFF);
        }
        return value;
    }

    /** The failure of a run in which a server sent these bytes. */
    public static IllegalStateException unexpected(String what, byte[] bytes, int from, int to) {
        return new IllegalStateException(
                what + ": " + new String(bytes, from, Math.min(to - from, EXCERPT_BYTES), UTF_8));
    }
}
