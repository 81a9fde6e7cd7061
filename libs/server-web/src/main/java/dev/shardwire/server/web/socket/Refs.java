package dev.shardwire.server.web.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code ref} of a request, which its answer repeats. */
final class Refs {
    static final byte[] NO_FIELDS = "{}".getBytes(UTF_8);

    private static final byte[] OK = "{\"type\":\"ok\",\"ref\":".getBytes(UTF_8);
    private static final int MAX_BYTES = 130;

    private Refs() {}

    /** Null if the frame has none, or one that {@link #defectOf} refuses. */
    static @Nullable RawJson of(Frame frame) {
        RawJson ref = frame.raw("ref");
        if (ref == null || ref.bytes().length > MAX_BYTES) {
            return null;
        }
        byte first = ref.bytes()[0];
        return first == '"' || first == '-' || Character.isDigit(first) ? ref : null;
    }

    /** Why a frame breaks the conventions, given what {@link #of} made of it. */
    static @Nullable Refusal defectOf(Frame frame, @Nullable RawJson ref) {
        if (frame.defect() == null && ref == null && frame.has("ref")) {
            return Refusal.badRequest("'ref' must be a number, or a string of at most 128 bytes.");
        }
        return frame.defect();
    }

    /** @param fields a compactly written JSON object */
    static byte[] okFrame(RawJson ref, byte[] fields) {
        int fieldsAt = OK.length + ref.bytes().length;
        boolean bare = fields.length == NO_FIELDS.length;
        byte[] ok = Arrays.copyOf(OK, fieldsAt + (bare ? 1 : fields.length));
        System.arraycopy(ref.bytes(), 0, ok, OK.length, ref.bytes().length);
        System.arraycopy(fields, 0, ok, fieldsAt, ok.length - fieldsAt);
        ok[fieldsAt] = (byte) (bare ? '}' : ',');
        return ok;
    }
}
