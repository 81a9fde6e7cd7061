package dev.shardwire.server.web.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One frame from a client or a run of them, and the duty to answer it. Until then it counts against the socket's read
 * window. Any one thread may answer. A run is answered either whole or in parts, and once all is answered, nothing more counts.
 */
public final class Request {
    private final ClientSocket client;
    private final @Nullable RawJson ref;
    private final List<Run.Checked> run;

    /** Those of the frames that were joined; empty for any other request. */
    private final List<@Nullable RawJson> refs;

    private @Nullable Frame frame;
    private @Nullable Object alreadyRead;
    private ReadWindow.@Nullable Share share;
    private boolean holdsLater;
    private int unanswered;

    private record Pong(@Nullable RawJson ref, @Nullable Long nowMs) {}

    Request(ClientSocket client, Frame frame, List<Run.Checked> run, List<@Nullable RawJson> refs) {
        this.client = client;
        this.frame = frame;
        this.run = run;
        this.refs = refs;
        ref = Refs.of(frame);
        unanswered = Math.max(1, run.size());
    }

    /** The data of each frame that it stands for; empty unless it is a {@link Run}. */
    public List<Run.Checked> run() {
        return run;
    }

    /** Whether it is a run that came as text. Its {@link #frame} is then the first of them, with its data. */
    public boolean isJoined() {
        return !refs.isEmpty();
    }

    /** How many of the frames that it stands for have no answer yet. */
    public int unanswered() {
        return unanswered;
    }

    /** Until {@link #accepted} or {@link #forgetFrame}. */
    public Frame frame() {
        return requireNonNull(frame);
    }

    /** What the type's reader makes of the frame, whether or not it was read ahead. */
    public <T> T read(FrameType<?, T> type) {
        return type.readAs().isInstance(alreadyRead) ? type.readAs().cast(alreadyRead) : readNow(type);
    }

    public String type() {
        return frame().type();
    }

    public Caller caller() {
        return client.caller();
    }

    /** The refusal of a {@code type} that is none of these. */
    public Refusal unknownType(String... known) {
        return new Refusal(
                400,
                "unknown-type",
                "Unknown 'type' %s. Use one of: %s, ping, auth."
                        .formatted(Refusal.quote(type()), String.join(", ", known)));
    }

    /** Keeps the socket's later requests back until this one is answered or {@link #accepted}. Call it in {@code onRequest}. */
    public void holdLaterRequests() {
        if (!holdsLater && share != null) {
            holdsLater = true;
            client.hold();
        }
    }

    /** Takes a request whose answer is far off out of the read window, once a bound of the service's own covers it. */
    public void accepted() {
        // A frame keeps the whole text that it came in, which from now on is counted nowhere.
        forgetFrame();
        leaveWindow();
    }

    /** Call it once a request that will wait has been read. Otherwise each garbage collection copies its frame. */
    public void forgetFrame() {
        frame = null;
        alreadyRead = null;
    }

    public void ok() {
        ok(Refs.NO_FIELDS);
    }

    /** @param fields a record or map whose fields join the {@code ok} frame */
    public void ok(Object fields) {
        ok(ref == null ? Refs.NO_FIELDS : Json.bytes(fields));
    }

    /** @param fields a compactly written JSON object whose fields join the {@code ok} frame */
    public void ok(byte[] fields) {
        answer(unanswered, ref == null ? null : Refs.okFrame(ref, fields));
    }

    /**
     * Answers some neighbours in a run, or with 0 and 1 a single frame.
     *
     * @param fields for each by its index, as in {@link #ok(byte[])}. A binary run's answer has only those of the first
     */
    public void ok(int first, int count, IntFunction<byte[]> fields) {
        if (unanswered == 0) {
            return;
        }
        if (isJoined()) {
            okEach(first, count, fields);
        } else if (ref == null) {
            answer(count, null);
        } else if (run.isEmpty()) {
            ok(fields.apply(first));
        } else {
            answer(count, Refs.okFrame(ref, Json.merge(part(first, count), fields.apply(first))));
        }
    }

    /** Answers with a bare {@code ok}, or with the work's failure. */
    public void answerWhenDone(CompletableFuture<?> work) {
        work.whenComplete((done, failure) -> {
            if (failure == null) {
                ok();
            } else {
                fail(failure);
            }
        });
    }

    public void fail(Throwable failure) {
        fail(failure, Map.of());
    }

    /** @param fields a record or map whose fields join the {@code error} frame */
    public void fail(Throwable failure, Object fields) {
        if (isJoined()) {
            for (int index = 0; index < run.size(); index++) {
                fail(index, requireNonNullElse(run.get(index).defect(), failure), fields);
            }
        } else {
            answer(unanswered, errorFrame(ref, failure, fields));
        }
    }

    /** Refuses one value of a run, or with 0 a single frame. */
    public void fail(int index, Throwable failure, Object fields) {
        byte[] error = errorFrame(isJoined() ? refs.get(index) : ref, failure, fields);
        answer(1, run.isEmpty() || isJoined() ? error : Json.merge(error, part(index, 1)));
    }

    void countIn(ReadWindow.Share taken) {
        share = taken;
    }

    void setRead(Object read) {
        alreadyRead = read;
    }

    /** Refuses a frame that breaks the conventions, before the service sees it. */
    void check() {
        Refusal defect = isJoined() ? null : Refs.defectOf(frame(), ref);
        if (defect != null) {
            throw defect;
        }
    }

    void pong(boolean withClock) {
        answer(1, Json.frame("pong", new Pong(ref, withClock ? ServiceClock.nowMs() : null)));
    }

    private <F, T> T readNow(FrameType<F, T> type) {
        return type.reader().apply(caller(), frame().as(type.boundTo()));
    }

    private void okEach(int first, int count, IntFunction<byte[]> fields) {
        List<byte[]> replies = new ArrayList<>(count);
        for (int index = first; index < first + count; index++) {
            RawJson its = refs.get(index);
            if (its != null) {
                replies.add(Refs.okFrame(its, fields.apply(index)));
            }
        }
        if (!replies.isEmpty()) {
            client.socket().sendEach(replies.toArray(byte[][]::new), 1);
        }
        answer(count, null);
    }

    private void answer(int count, byte @Nullable [] reply) {
        if (unanswered == 0) {
            return;
        }
        unanswered -= count;
        if (reply != null) {
            client.socket().send(reply);
        }
        if (unanswered == 0) {
            leaveWindow();
        }
    }

    private byte[] errorFrame(@Nullable RawJson under, Throwable failure, Object fields) {
        return Json.merge(client.errorFrame(under, failure), Json.bytes(fields));
    }

    private static byte[] part(int first, int count) {
        return ("{\"first\":" + first + ",\"count\":" + count + "}").getBytes(UTF_8);
    }

    private void leaveWindow() {
        if (share != null) {
            share.done();
            share = null;
        }
        if (holdsLater) {
            holdsLater = false;
            client.release();
        }
    }
}
