package dev.shardwire.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array that is filled, read in place and used again. */
public final class Bytes {
    private byte[] array = new byte[256];
    private int size;

    public static byte[] of(String text) {
        return text.getBytes(UTF_8);
    }

    /** Valid until the next addition. */
    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    public Bytes add(String text) {
        return add(of(text));
    }

    public Bytes add(byte[] bytes) {
        return add(bytes, 0, bytes.length);
    }

    public Bytes add(Bytes bytes) {
        return add(bytes.array, 0, bytes.size);
    }

    public Bytes add(byte[] bytes, int from, int to) {
        int at = extend(to - from);
        System.arraycopy(bytes, from, array, at, to - from);
        return this;
    }

    public Bytes addByte(int value) {
        int at = extend(1);
        array[at] = (byte) value;
        return this;
    }

    public Bytes addBigEndian(long value, int width) {
        for (int shift = 8 * (width - 1); shift >= 0; shift -= 8) {
            addByte((int) (value >> shift));
        }
        return this;
    }

    public Bytes addDecimal(long value) {
        int digits = 1;
        for (long rest = value / 10; rest > 0; rest /= 10) {
            digits++;
        }
        int at = extend(digits);
        setDecimal(array, at, digits, value);
        return this;
    }

    public Bytes clear() {
        size = 0;
        return this;
    }

    public void dropFirst(int count) {
        if (count > 0) {
            size -= count;
            System.arraycopy(array, count, array, 0, size);
        }
    }

    static void setDecimal(byte[] array, int at, int digits, long value) {
        long rest = value;
        for (int i = at + digits - 1; i >= at; i--) {
            array[i] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
    }

    /** Makes room without using it. */
    void reserve(int count) {
        if (size + count > array.length) {
            array = Arrays.copyOf(array, Math.max(size + count, 2 * array.length));
        }
    }

    /** Returns where the added bytes start. */
    int extend(int count) {
        reserve(count);
        size += count;
        return size - count;
    }
}
