package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.relay.Outcome;
import dev.shardwire.bus.relay.PendingCall;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.call.Deadline;
import dev.shardwire.server.web.call.ReplyError;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the fields of {@code request} and {@code reply}. */
final class CallReader {

    private static final List<String> REQUEST = List.of("bus", "topic", "data", "within", "headers", "timeoutMs");
    private static final List<String> SOCKET_REQUEST =
            Stream.concat(REQUEST.stream(), Stream.of("deadlineMs")).toList();
    private static final List<String> REPLY = List.of("id", "data", "headers", "error");

    private final Limits limits;
    private final PublishReader messages;

    CallReader(Limits limits, Supplier<Caller> caller) {
        this.limits = limits;
        messages = new PublishReader(limits, caller);
    }

    /** It takes no {@code deadlineMs}, since only a socket can follow one router's clock. */
    PendingCall posted(Frame body, Submission.Author author, PendingCall.Listener listener) {
        body.allowOnly(REQUEST);
        return request(body, author, listener);
    }

    PendingCall request(Frame frame, Submission.Author author, PendingCall.Listener listener) {
        frame.allowOnly(SOCKET_REQUEST);
        Publish request = messages.read(frame);
        Deadline deadline = Deadline.read(frame);
        return new PendingCall(request, author, deadline.atMs(), deadline.isCallers(), listener);
    }

    Outcome reply(Frame frame) {
        frame.allowOnly(REPLY);
        ReplyError error = ReplyError.read(frame, limits);
        return error == null
                ? new Outcome(
                        Outcome.Kind.REPLIED, requireNonNull(frame.raw("data")).bytes(), Headers.read(frame))
                : new Outcome(Outcome.Kind.FAILED, Json.bytes(error), "");
    }

    static Refusal refusalOf(Outcome failed) {
        return Json.MAPPER.readValue(failed.json(), ReplyError.class).refusal();
    }
}
