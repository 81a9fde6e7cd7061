package dev.shardwire.wire.json;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Frames that differ only in their data, as one binary frame: a head with the fields that they share, and then each
 * one's data as it is. Every piece has its length before it, in four bytes.
 */
public final class Run {
    /** Of a handshake. An end that sends it takes runs. */
    public static final String HEADER = "Shardwire-Runs";

    public static final int MAX_SIZE = 1024;
    /** Fewer go as text, where they share an array with their neighbours. */
    public static final int MIN_SIZE = 4;

    private static final byte BLANK = ' ';

    private final byte[] bytes;
    /** Where the length of each piece stands, and then the end. */
    private final int[] bounds;

    /** One frame's data as a service has checked it, or else why that frame must be refused. */
    public record Checked(RawJson data, @Nullable Refusal defect) {
        public RawJson dataOrRefuse() {
            if (defect != null) {
                throw defect;
            }
            return data;
        }
    }

    /** Refuses bytes whose lengths do not add up. */
    public Run(byte[] bytes) {
        this.bytes = bytes;
        ByteBuffer lengths = ByteBuffer.wrap(bytes);
        IntStream.Builder found = IntStream.builder().add(0);
        int pieces = 0;
        for (int at = 0; at < bytes.length; pieces++) {
            int left = bytes.length - at - Integer.BYTES;
            int length = left < 0 ? -1 : lengths.getInt(at);
            if (length < 0 || length > left || pieces > MAX_SIZE) {
                throw notARun();
            }
            at += Integer.BYTES + length;
            found.add(at);
        }
        if (pieces < 2) {
            throw notARun();
        }
        bounds = found.build().toArray();
    }

    /** What goes before a head of this many bytes. */
    public static byte[] lengthOf(int headBytes) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(headBytes).array();
    }

    /** All that follows the head. */
    public static byte[] body(List<byte[]> values) {
        int size = 0;
        for (byte[] value : values) {
            size += bytesFor(value);
        }
        ByteBuffer body = ByteBuffer.allocate(size);
        values.forEach(value -> body.putInt(value.length).put(value));
        return body.array();
    }

    public static int bytesFor(byte[] value) {
        return Integer.BYTES + value.length;
    }

    /** How many frames it stands for. */
    public int size() {
        return bounds.length - 2;
    }

    public int sizeBytes() {
        return bytes.length;
    }

    /** About what the frames would take as text, each with the head. */
    public long textBytes() {
        return bytes.length + (size() - 1L) * bounds[1];
    }

    public byte[] head() {
        return piece(0);
    }

    /** Without parsing it, so only for what a service sent. */
    public RawJson trusted(int index) {
        return RawJson.wellFormed(piece(index + 1));
    }

    /** For what a client sent. */
    public List<Checked> check(Limits limits) {
        List<Checked> all = new ArrayList<>(size());
        int plain = countPlainValues(limits);
        for (int i = 0; i < plain; i++) {
            all.add(new Checked(trusted(i), null));
        }
        for (int i = plain + 1; i <= size(); i++) {
            try {
                all.add(new Checked(Frames.data(piece(i), limits), null));
            } catch (Refusal defect) {
                all.add(new Checked(RawJson.NULL, defect));
            }
        }
        return all;
    }

    /** With the head blank too, that is a text of JSON values in a row, which one parser can read. */
    private byte[] withBlanksForLengths() {
        byte[] text = bytes.clone();
        Arrays.fill(text, 0, bounds[1], BLANK);
        for (int i = 1; i <= size(); i++) {
            Arrays.fill(text, bounds[i], bounds[i] + Integer.BYTES, BLANK);
        }
        return text;
    }

    /** How many values from the first are JSON as they stand. Making a parser for each would cost as much as parsing it. */
    private int countPlainValues(Limits limits) {
        byte[] text = withBlanksForLengths();
        int plain = 0;
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            Frames.requireUtf8(text);
            while (plain < size() && isNext(parser, plain + 1, limits)) {
                plain++;
            }
        } catch (Refusal | JacksonException e) {
            // The rest are checked one by one, which finds the culprit and words its refusal.
        }
        return plain;
    }

    private boolean isNext(JsonParser parser, int piece, Limits limits) {
        JsonToken first = parser.nextToken();
        if (first == null || Frames.tokenStart(parser) != bounds[piece] + Integer.BYTES) {
            return false;
        }
        int depth = Frames.skipValue(parser);
        int end = first.isNumeric() ? Frames.tokenStart(parser) + parser.getStringLength() : Frames.position(parser);
        return depth <= limits.maxNesting() && end == bounds[piece + 1];
    }

    private byte[] piece(int index) {
        return Arrays.copyOfRange(bytes, bounds[index] + Integer.BYTES, bounds[index + 1]);
    }

    private static Refusal notARun() {
        return Refusal.badRequest("A binary frame must be a run: a head and 1 to " + MAX_SIZE
                + " values, each after its length in four bytes.");
    }
}
