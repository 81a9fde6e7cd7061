package dev.shardwire.bench.load;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;

/**
 * A seeded pool of JSON documents, used in turn. Each is stamped with its message's number, after the only {@code #}
 * in it, so that a receiver finds and checks it without parsing any JSON.
 */
public final class Payloads {
    /** What a document holds in the place of its number. */
    static final String BLANK_STAMP = "#0000000000";

    private static final int DIGITS = BLANK_STAMP.length() - 1;

    /** In one array, since reading them in turn from all over the heap would cost more than sending them. */
    private final byte[] pool;

    private final int[] starts;
    private final int stampOffset;

    private Payloads(int count, Function<Documents, String> document) {
        var documents = new Documents(new Random(1));
        var all = new Bytes();
        starts = new int[count + 1];
        for (int i = 1; i <= count; i++) {
            starts[i] = all.add(document.apply(documents)).size();
        }
        pool = all.array();
        stampOffset = Scan.indexOf(pool, 0, starts[1], '#');
    }

    /** Game events of 128 bytes. */
    public static Payloads events() {
        return new Payloads(4093, documents -> documents.event(128));
    }

    /** Character profiles of 2,048 bytes. */
    public static Payloads profiles() {
        return new Payloads(251, documents -> documents.profile(2048));
    }

    /** What a game server says of itself: an address and metadata, in about 160 bytes. */
    public static Payloads registrations() {
        return new Payloads(4093, Documents::registration);
    }

    /** Where the next stamp's digits start, or -1. The bytes around a document may be binary. */
    public static int nextStamp(byte[] bytes, int from, int to) {
        int at = Scan.indexOf(bytes, from, to, '#');
        while (at >= 0 && (at < 2 || bytes[at - 1] != '"' || bytes[at - 2] != ':')) {
            at = Scan.indexOf(bytes, at + 1, to, '#');
        }
        return at < 0 ? -1 : at + 1;
    }

    /** Counts every stamp in the bytes, for documents that a server may rearrange. */
    public static Reader stampsInto(Tally tally) {
        return (bytes, from, to) -> {
            for (int at = nextStamp(bytes, from, to); at >= 0; at = nextStamp(bytes, at, to)) {
                tally.arrived(Scan.decimal(bytes, at, to));
            }
        };
    }

    public int length(long number) {
        return lengthOf(index(number));
    }

    public void write(long number, Bytes target) {
        writeFrom(0, number, target);
    }

    /** In an array of its own, as a client takes it. */
    public byte[] bytes(long number) {
        int index = index(number);
        byte[] document = Arrays.copyOfRange(pool, starts[index], starts[index + 1]);
        Bytes.setDecimal(document, stampOffset + 1, DIGITS, number);
        return document;
    }

    /** How many documents there are before they repeat. */
    public int count() {
        return starts.length - 1;
    }

    /** Writes it without the opening brace, to end an object that the caller began. */
    public void writeFields(long number, Bytes target) {
        writeFrom(1, number, target);
    }

    /** How far into a document its {@code #} is. */
    public int stampOffset() {
        return stampOffset;
    }

    /** Counts the document that starts here, provided that it is byte for byte what was sent. Returns its end. */
    public int check(byte[] bytes, int from, int to, Tally tally) {
        long number = checkedNumber(bytes, from, to);
        tally.arrived(number);
        return from + length(number);
    }

    /** The number of the document that fills this range, provided that it is byte for byte what was sent. */
    public long numberOf(byte[] bytes, int from, int to) {
        long number = checkedNumber(bytes, from, to);
        if (from + length(number) != to) {
            throw Scan.unexpected("A message arrived changed", bytes, from, to);
        }
        return number;
    }

    public long numberOf(byte[] document) {
        return numberOf(document, 0, document.length);
    }

    private long checkedNumber(byte[] bytes, int from, int to) {
        int digits = stampOffset + 1;
        long number = from + digits + DIGITS > to ? -1 : stamp(bytes, from + digits);
        int index = index(Math.max(number, 0));
        int sent = starts[index];
        int end = from + lengthOf(index);
        if (number < 0
                || end > to
                || !Arrays.equals(bytes, from, from + digits, pool, sent, sent + digits)
                || !Arrays.equals(
                        bytes, from + digits + DIGITS, end, pool, sent + digits + DIGITS, starts[index + 1])) {
            throw Scan.unexpected("A message arrived changed", bytes, from, to);
        }
        return number;
    }

    /** The number that these digits spell, or -1 if one is no digit. */
    private static long stamp(byte[] bytes, int from) {
        long number = 0;
        for (int at = from; at < from + DIGITS; at++) {
            int digit = bytes[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            number = number * 10 + digit;
        }
        return number;
    }

    private void writeFrom(int skipped, long number, Bytes target) {
        int index = index(number);
        int start = target.size() - skipped;
        target.add(pool, starts[index] + skipped, starts[index + 1]);
        Bytes.setDecimal(target.array(), start + stampOffset + 1, DIGITS, number);
    }

    private int index(long number) {
        return (int) (number % count());
    }

    private int lengthOf(int index) {
        return starts[index + 1] - starts[index];
    }
}
