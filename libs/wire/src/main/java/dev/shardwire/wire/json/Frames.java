package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;

/**
 * A text that holds one JSON object or an array of them. It is read whole before any of it is used, so malformed text
 * changes nothing.
 */
public record Frames(List<Frame> list, boolean isArray) {
    private static final Limits TRUSTED = new Limits(Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE);
    private static final List<String> ENVELOPE = List.of("type", "ref");
    private static final int MAX_FRAMES = 50_000;
    /** The decoder is far quicker on a stretch that is all ASCII, and short stretches mostly are. */
    private static final int DECODED_AT_A_TIME = 128;

    /** What a client sent on a socket. A frame past a limit is returned with a {@link Frame#defect}. */
    public static Frames fromSocket(byte[] text, Limits limits) {
        requireUtf8(text);
        return frames(text, limits, ENVELOPE);
    }

    /** A request body. A defect in any of its objects refuses all of it. */
    public static Frames fromBody(byte[] text, Limits limits) {
        requireUtf8(text);
        Frames frames = frames(text, limits, List.of());
        for (Frame frame : frames.list) {
            Refusal defect = frame.defect();
            if (defect != null) {
                throw defect;
            }
        }
        return frames;
    }

    /** What a service sent or stored. */
    public static Frames trusted(byte[] text) {
        return frames(text, TRUSTED, ENVELOPE);
    }

    /** The object, where an array is not allowed. */
    public Frame single() {
        if (isArray) {
            throw Refusal.badRequest("Send one JSON object, not an array.");
        }
        return list.get(0);
    }

    /** Whether the text is one JSON value that could be a message's data, with at most white space around it. */
    public static boolean isValue(byte[] text, Limits limits) {
        // Spares most other bytes an exception, and rules out a byte order mark.
        if (text.length == 0 || "{[\"-0123456789tfn \t\r\n".indexOf(text[0]) < 0) {
            return false;
        }
        try {
            requireUtf8(text);
            return parseAsItIs(text, (parser, parsed) -> skipValue(parser)) <= limits.maxNesting();
        } catch (Refusal notJson) {
            return false;
        }
    }

    /** The one value of a text, from its first token on. */
    static byte[] value(byte[] text) {
        requireUtf8(text);
        return parse(text, (parser, parsed) -> {
            int start = tokenStart(parser);
            skipValue(parser);
            return Arrays.copyOfRange(text, start, position(parser));
        });
    }

    /** As {@link #value}, and refuses what would be a {@link Frame#defect} of a frame with this data. */
    static RawJson data(byte[] text, Limits limits) {
        requireUtf8(text);
        return parse(text, (parser, parsed) -> {
            int start = tokenStart(parser);
            if (skipValue(parser) > limits.maxNesting()) {
                throw limits.tooDeep("data");
            }
            int end = position(parser);
            Refusal masked = parsed == text ? null : Masking.defect(text, parsed, start, end);
            if (masked != null) {
                throw masked;
            }
            return RawJson.wellFormed(end - start == text.length ? text : Arrays.copyOfRange(text, start, end));
        });
    }

    static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    static int position(JsonParser parser) {
        return (int) parser.currentLocation().getByteOffset();
    }

    private static Frames frames(byte[] text, Limits limits, List<String> envelope) {
        return parse(text, (parser, parsed) -> read(parser, new FrameReader(parser, text, parsed, limits, envelope)));
    }

    /** @param reader is also given the bytes that the parser reads, which are the text or its {@link Masking} */
    private static <T> T parse(byte[] text, BiFunction<JsonParser, byte[], T> reader) {
        try {
            return parseAsItIs(text, reader);
        } catch (Refusal unreadable) {
            byte[] masked = Masking.mask(text);
            if (Arrays.equals(masked, text)) {
                throw unreadable;
            }
            return parseAsItIs(masked, reader);
        }
    }

    private static <T> T parseAsItIs(byte[] text, BiFunction<JsonParser, byte[], T> reader) {
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            if (parser.nextToken() == null) {
                throw malformed("The text is empty. Send JSON.");
            }
            // Jackson would also take UTF-16, where it has no byte offsets to slice by.
            if (tokenStart(parser) < 0) {
                throw notUtf8();
            }
            T result = reader.apply(parser, text);
            if (parser.nextToken() != null) {
                throw malformed("More text follows the JSON value. Put several objects in one array.");
            }
            return result;
        } catch (StreamConstraintsException e) {
            throw Masking.tooDeep();
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String place = at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
            // What follows these marks speaks of the parser's settings, not of the text.
            String cause =
                    e.getOriginalMessage().split(" \\((start marker|for \\w+ starting|not recognized)|: enable", 2)[0];
            throw malformed("Not valid JSON" + place + ": " + cause);
        }
    }

    private static Frames read(JsonParser parser, FrameReader objects) {
        if (!parser.isExpectedStartArrayToken()) {
            return new Frames(List.of(objects.read()), false);
        }
        List<Frame> frames = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            if (frames.size() == MAX_FRAMES) {
                throw Refusal.tooLarge("An array holds at most " + MAX_FRAMES + " objects. Send fewer at a time.");
            }
            frames.add(objects.read());
        }
        return new Frames(frames, true);
    }

    /** Moves to the end of the current value, and returns how deep it nests. */
    static int skipValue(JsonParser parser) {
        int depth = 0;
        int deepest = 0;
        for (JsonToken token = parser.currentToken(); ; token = nextValueOrEnd(parser)) {
            if (token.isStructStart()) {
                deepest = Math.max(deepest, ++depth);
            } else if (token.isStructEnd()) {
                depth--;
            }
            if (depth == 0) {
                parser.finishToken();
                return deepest;
            }
        }
    }

    /** Jackson reads a name sooner when it is told to expect one. */
    private static JsonToken nextValueOrEnd(JsonParser parser) {
        return parser.streamReadContext().inObject() && parser.nextName() == null
                ? JsonToken.END_OBJECT
                : parser.nextToken();
    }

    /** Payloads are passed on as they came, and a browser drops a socket that carries malformed text. */
    static void requireUtf8(byte[] text) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(text);
        CharBuffer discarded = CharBuffer.allocate(DECODED_AT_A_TIME);
        while (bytes.hasRemaining()) {
            if (decoder.decode(bytes, discarded.clear(), true).isError()) {
                throw notUtf8();
            }
        }
    }

    private static Refusal notUtf8() {
        return malformed("The text is not UTF-8. Save or send it as UTF-8.");
    }

    static Refusal malformed(String detail) {
        return new Refusal(400, "bad-json", detail);
    }
}
