package dev.shardwire.wire.json;

import static dev.shardwire.wire.json.Frames.position;
import static dev.shardwire.wire.json.Frames.skipValue;
import static dev.shardwire.wire.json.Frames.tokenStart;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Fields.Field;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.SerializedString;

/** Reads the objects of one text in turn. What an object repeats of the one before is neither decoded nor kept again. */
final class FrameReader {
    private static final int MAX_FIELDS = 64;

    private final JsonParser parser;
    private final byte[] text;
    /** What the parser reads: the text itself, or else its {@link Masking}. */
    private final byte[] parsed;

    private final Limits limits;
    private final List<String> envelope;
    private final @Nullable Refusal tooLarge;

    // These hold the last object, until the next overwrites them field by field.
    private Fields last = Fields.NONE;
    private Field[] fields = new Field[8];
    private int[] bounds = new int[2 * fields.length];

    private int count;
    private boolean sameNames;
    private boolean sameValues;
    private @Nullable Refusal defect;

    FrameReader(JsonParser parser, byte[] text, byte[] parsed, Limits limits, List<String> envelope) {
        this.parser = parser;
        this.text = text;
        this.parsed = parsed;
        this.limits = limits;
        this.envelope = envelope;
        tooLarge = text.length > limits.maxMessageBytes() ? limits.tooLarge("The text") : null;
    }

    /** The object at whose first token the parser stands. */
    Frame read() {
        if (!parser.isExpectedStartObjectToken()) {
            throw Refusal.badRequest("Expected a JSON object, {…}.");
        }
        int start = position(parser) - 1;
        count = 0;
        sameNames = true;
        sameValues = true;
        defect = tooLarge;
        for (String name = nextName(); name != null; name = nextName()) {
            readField(name);
        }
        if (!sameValues || count != last.size()) {
            last = new Fields(Arrays.copyOf(fields, count));
        }
        int end = position(parser);
        if (parsed != text && defect == null) {
            defect = Masking.defect(text, parsed, start, end);
        }
        return new Frame(text, start, end, last, Arrays.copyOf(bounds, 2 * count), envelope, defect);
    }

    /** Jackson compares a name with an expected one far sooner than it looks one up. */
    private @Nullable String nextName() {
        if (!sameNames || count >= last.size()) {
            return parser.nextName();
        }
        Field expected = fields[count];
        if (parser.nextName(expected.encodedName())) {
            return expected.name();
        }
        return parser.hasToken(JsonToken.PROPERTY_NAME) ? parser.currentName() : null;
    }

    private void readField(String name) {
        JsonToken token = parser.nextToken();
        int start = tokenStart(parser);
        sameNames = sameNames && count < last.size() && fields[count].name().equals(name);
        if (sameNames && fields[count].value() instanceof String && repeatsAt(start)) {
            keep(start, start + bounds[2 * count + 1] - bounds[2 * count]);
            return;
        }
        Object value = token == JsonToken.VALUE_STRING ? parser.getString() : token;
        if (token.isStructStart() && skipValue(parser) > limits.maxNesting()) {
            defect = limits.tooDeep(name);
        }
        if (sameNames && fields[count].value() == token) {
            keep(start, position(parser));
        } else if (!sameNames && Fields.indexOf(name, fields, count) != Fields.ABSENT) {
            defect = Refusal.badRequest(Refusal.quote(name) + " is given twice. Keep one.");
        } else if (count == MAX_FIELDS) {
            defect = Refusal.badRequest("The object has over " + MAX_FIELDS + " fields, more than any request takes.");
        } else {
            replace(new Field(sameNames ? fields[count].encodedName() : new SerializedString(name), value));
            keep(start, position(parser));
        }
    }

    private boolean repeatsAt(int start) {
        int from = bounds[2 * count];
        int to = bounds[2 * count + 1];
        int end = start + to - from;
        return end <= text.length && Arrays.equals(text, from, to, text, start, end);
    }

    private void replace(Field field) {
        if (count == fields.length) {
            fields = Arrays.copyOf(fields, 2 * count);
            bounds = Arrays.copyOf(bounds, 4 * count);
        }
        fields[count] = field;
        sameValues = false;
    }

    private void keep(int start, int end) {
        bounds[2 * count] = start;
        bounds[2 * count + 1] = end;
        count++;
    }
}
