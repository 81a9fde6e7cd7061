package dev.shardwire.server.web.call;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import dev.shardwire.wire.json.Frame;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A responder's own error. */
@Schema(name = "ResponderError")
public record ReplyError(
        @Schema(example = "out-of-stock") @Nullable String code,

        @Schema(example = "The last sword was sold.") @Nullable
        String detail) {
    private static final int MAX_DETAIL_BYTES = 4096;

    public static ReplyError of(ResponderError error) {
        return new ReplyError(error.errorCode(), error.errorDetail());
    }

    /** Null if the reply has {@code data} instead. */
    public static @Nullable ReplyError read(Frame reply, Limits limits) {
        if (!reply.has("error")) {
            if (reply.raw("data") == null) {
                throw Refusal.badRequest("A reply needs 'data', or else 'error'.");
            }
            return null;
        }
        for (String field : List.of("data", "headers")) {
            if (reply.has(field)) {
                throw Refusal.badRequest("A reply with 'error' takes no '" + field + "'.");
            }
        }
        ReplyError error = reply.get("error", ReplyError.class, new ReplyError(null, null));
        String detail = requireNonNullElse(error.detail, "");
        if (detail.getBytes(UTF_8).length > MAX_DETAIL_BYTES) {
            throw Refusal.tooLarge("'error.detail' may have " + MAX_DETAIL_BYTES + " bytes. Shorten it.");
        }
        return new ReplyError(limits.name("error.code", error.code), detail);
    }

    /** What its caller is told. */
    public Refusal refusal() {
        return new Refusal(
                422,
                ResponderError.CODE,
                "The responder refused the call with " + Refusal.quote(String.valueOf(code)) + ".",
                Map.of("error", this));
    }
}
