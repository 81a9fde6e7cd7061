package dev.shardwire.wire;

import java.util.Map;

/**
 * A request that was not carried out, as its sender is told: an RFC 9457 problem over REST, an {@code error} frame on a
 * socket. It is an expected outcome, so it carries no stack trace.
 */
public sealed class Refusal extends RuntimeException permits ResponderError {
    private static final int QUOTED_CHARS = 80;

    private final int status;
    private final String code;
    private final String detail;
    private final transient Object fields;

    /**
     * @param status the HTTP status
     * @param code a stable name for programs
     * @param detail the field at fault and the fix, for people
     */
    public Refusal(int status, String code, String detail) {
        this(status, code, detail, Map.of());
    }

    /** @param fields a record or map whose fields join the problem or the frame */
    public Refusal(int status, String code, String detail, Object fields) {
        super(code + ": " + detail, null, false, false);
        this.status = status;
        this.code = code;
        this.detail = detail;
        this.fields = fields;
    }

    public static Refusal badRequest(String detail) {
        return new Refusal(400, "bad-request", detail);
    }

    public static Refusal missing(String field) {
        return badRequest("'" + field + "' is required.");
    }

    public static Refusal unknownField(String field, Iterable<String> known) {
        String fields = String.join(", ", known);
        String fix = fields.isEmpty() ? "Leave it out." : "Use only: " + fields + ".";
        return new Refusal(400, "unknown-field", "Unknown field " + quote(field) + ". " + fix);
    }

    public static Refusal tooDeep(String detail) {
        return new Refusal(400, "too-deep", detail);
    }

    public static Refusal unauthorized(String detail) {
        return new Refusal(401, "unauthorized", detail);
    }

    public static Refusal forbidden(String detail) {
        return new Refusal(403, "forbidden", detail);
    }

    public static Refusal notFound(String detail) {
        return new Refusal(404, "not-found", detail);
    }

    public static Refusal tooLarge(String detail) {
        return new Refusal(413, "too-large", detail);
    }

    /** A stated cap is reached; the detail names its setting. */
    public static Refusal tooMany(String detail) {
        return new Refusal(429, "too-many", detail);
    }

    /** The outcome is unknown, and trying again may work. */
    public static Refusal unavailable(String detail) {
        return new Refusal(503, "unavailable", detail);
    }

    /** A user's text, fit for a detail or a log line: quoted, cut short, and on one line. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(QUOTED_CHARS).forEach(point -> {
            if (Limits.isUnprintable(point)) {
                quoted.append("\\u%04x".formatted(point));
            } else {
                quoted.appendCodePoint(point);
            }
        });
        return quoted.append(text.codePointCount(0, text.length()) > QUOTED_CHARS ? "…'" : "'")
                .toString();
    }

    public int status() {
        return status;
    }

    public String code() {
        return code;
    }

    public String detail() {
        return detail;
    }

    public Object fields() {
        return fields;
    }

    public boolean isUnavailable() {
        return status == 503;
    }
}
