package dev.shardwire.bench.load;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A seeded pool of JSON documents, used in turn. Each is stamped with its message's number, after the only {@code #}
 * in it, so that a receiver finds and checks it without parsing any JSON.
 */
public final class Payloads {
    /** What a document holds in the place of its number. */
    static final String BLANK_STAMP = "#0000000000";

    private static final int DIGITS = BLANK_STAMP.length() - 1;

    private final byte[][] pool;
    private final int stampOffset;

    private Payloads(int count, Function<Documents, String> document) {
        var documents = new Documents(new Random(1));
        pool = Stream.generate(() -> Bytes.of(document.apply(documents)))
                .limit(count)
                .toArray(byte[][]::new);
        stampOffset = Scan.indexOf(pool[0], 0, pool[0].length, '#');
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
        return document(number).length;
    }

    public void write(long number, Bytes target) {
        writeFrom(0, number, target);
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
        int digits = stampOffset + 1;
        long number = from + digits + DIGITS > to ? -1 : stamp(bytes, from + digits);
        byte[] sent = document(Math.max(number, 0));
        int end = from + sent.length;
        if (number < 0
                || end > to
                || !Arrays.equals(bytes, from, from + digits, sent, 0, digits)
                || !Arrays.equals(bytes, from + digits + DIGITS, end, sent, digits + DIGITS, sent.length)) {
            throw Scan.unexpected("A message arrived changed", bytes, from, to);
        }
        tally.arrived(number);
        return end;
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
        byte[] document = document(number);
        int start = target.size() - skipped;
        target.add(document, skipped, document.length).setDecimal(start + stampOffset + 1, DIGITS, number);
    }

    private byte[] document(long number) {
        return pool[(int) (number % pool.length)];
    }
}
