package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.bus.relay.PendingCall;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the fields of {@code request} and {@code reply}. */
final class CallReader {
    private static final int DEFAULT_TIMEOUT_MILLIS = 5_000;
    private static final int MAX_TIMEOUT_MILLIS = 60_000;
    private static final int MAX_DETAIL_BYTES = 4096;
    private static final List<String> REQUEST = List.of("bus", "topic", "data", "within", "headers", "timeoutMs");
    private static final List<String> SOCKET_REQUEST =
            Stream.concat(REQUEST.stream(), Stream.of("deadlineMs")).toList();
    private static final List<String> REPLY = List.of("id", "data", "headers", "error");

    /** A responder's own error. */
    record ResponderError(
            @Schema(example = "out-of-stock") @Nullable String code,

            @Schema(example = "The last sword was sold.") @Nullable
            String detail) {}

    private final Limits limits;
    private final PublishReader messages;

    CallReader(Limits limits) {
        this.limits = limits;
        messages = new PublishReader(limits);
    }

    /** It takes no {@code deadlineMs}, since only a socket can follow one router's clock. */
    PendingCall posted(Frame body, Submission.Author author, PendingCall.Listener listener) {
        body.allowOnly(REQUEST);
        return request(body, author, listener);
    }

    /** The call's timeout runs from now, unless its deadline comes first. */
    PendingCall request(Frame frame, Submission.Author author, PendingCall.Listener listener) {
        frame.allowOnly(SOCKET_REQUEST);
        Publish request = messages.read(frame);
        long timeout = frame.integer("timeoutMs", DEFAULT_TIMEOUT_MILLIS);
        if (timeout < 1 || timeout > MAX_TIMEOUT_MILLIS) {
            throw Refusal.badRequest("'timeoutMs' must be from 1 to " + MAX_TIMEOUT_MILLIS + ".");
        }
        long ownDeadlineMs = frame.integer("deadlineMs", Long.MAX_VALUE);
        long deadlineMs = Math.min(ServiceClock.nowMs() + timeout, ownDeadlineMs);
        return new PendingCall(request, author, deadlineMs, ownDeadlineMs != Long.MAX_VALUE, listener);
    }

    Outcome reply(Frame frame) {
        frame.allowOnly(REPLY);
        RawJson data = frame.raw("data");
        if (!frame.has("error")) {
            if (data == null) {
                throw Refusal.badRequest("A reply needs 'data', or else 'error'.");
            }
            return new Outcome(Outcome.Kind.REPLIED, data.bytes(), Headers.read(frame));
        }
        if (frame.has("data") || frame.has("headers")) {
            throw Refusal.badRequest("A reply with 'error' takes no 'data' and no 'headers'.");
        }
        ResponderError error = frame.get("error", ResponderError.class, new ResponderError(null, null));
        String detail = requireNonNullElse(error.detail, "");
        if (detail.getBytes(UTF_8).length > MAX_DETAIL_BYTES) {
            throw Refusal.tooLarge("'error.detail' may have " + MAX_DETAIL_BYTES + " bytes. Shorten it.");
        }
        byte[] json = Json.bytes(new ResponderError(limits.name("error.code", error.code), detail));
        return new Outcome(Outcome.Kind.FAILED, json, "");
    }

    /** What goes with the responder's own {@code error}. */
    static Refusal responderError(Outcome outcome) {
        String code =
                Json.MAPPER.readValue(outcome.json(), ResponderError.class).code();
        return new Refusal(
                422,
                "responder-error",
                "The responder refused the call with " + Refusal.quote(String.valueOf(code)) + ".");
    }
}
