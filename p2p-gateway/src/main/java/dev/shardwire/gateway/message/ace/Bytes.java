package dev.shardwire.gateway.message.ace;

import java.util.Arrays;

/** An unsynchronized output buffer. Hot loops {@link #reserve} room once and then fill {@link #array} directly. */
final class Bytes {
    byte[] array;
    int size;

    Bytes(int capacity) {
        array = new byte[capacity];
    }

    byte[] reserve(int more) {
        if (size + more > array.length) {
            array = Arrays.copyOf(array, Math.max(size + more, array.length * 2));
        }
        return array;
    }

    void add(char ascii) {
        reserve(1)[size++] = (byte) ascii;
    }

    /** Adds a caret and the letter that says what follows. */
    void addCode(char code) {
        byte[] out = reserve(2);
        out[size] = '^';
        out[size + 1] = (byte) code;
        size += 2;
    }

    void add(String ascii) {
        byte[] out = reserve(ascii.length());
        for (int i = 0; i < ascii.length(); i++) {
            out[size++] = (byte) ascii.charAt(i);
        }
    }

    void add(byte[] bytes) {
        add(bytes, 0, bytes.length);
    }

    void add(byte[] bytes, int from, int to) {
        System.arraycopy(bytes, from, reserve(to - from), size, to - from);
        size += to - from;
    }

    byte[] copy(int from, int to) {
        return Arrays.copyOfRange(array, from, to);
    }

    /** Removes and returns everything from {@code from} on. */
    byte[] cut(int from) {
        byte[] tail = copy(from, size);
        size = from;
        return tail;
    }
}
