package dev.shardwire.server.web.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One frame from a client, and the duty to answer it. Until then it counts against the socket's read window. Any one
 * thread may answer; only the first answer counts.
 */
public final class Request {
    private static final byte[] OK = "{\"type\":\"ok\",\"ref\":".getBytes(UTF_8);
    private static final byte[] NO_FIELDS = "{}".getBytes(UTF_8);
    private static final int MAX_REF_BYTES = 130;

    private final ClientSocket client;
    private final @Nullable RawJson ref;
    private final List<Run.Checked> run;
    private @Nullable Frame frame;
    private @Nullable Object alreadyRead;
    private ReadWindow.@Nullable Share share;
    private boolean holdsLater;
    private boolean answered;

    private record Pong(@Nullable RawJson ref, @Nullable Long nowMs) {}

    Request(ClientSocket client, Frame frame, List<Run.Checked> run, ReadWindow.Share share) {
        this.client = client;
        this.frame = frame;
        this.run = run;
        this.ref = usableRef(frame);
        this.share = share;
    }

    private Request(Request whole) {
        client = whole.client;
        ref = whole.ref;
        run = List.of();
    }

    /** The data of each frame that it stands for; empty unless it is a {@link Run}. */
    public List<Run.Checked> run() {
        return run;
    }

    /** For one more answer under the same {@code ref}, to a part of a run. The last part is answered on the run itself. */
    public Request part() {
        return new Request(this);
    }

    /** Until {@link #accepted} or {@link #forgetFrame}. */
    public Frame frame() {
        return requireNonNull(frame);
    }

    /** What the type's reader makes of the frame, whether or not it was read ahead. */
    public <T> T read(FrameType<T> type) {
        return type.readAs().isInstance(alreadyRead)
                ? type.readAs().cast(alreadyRead)
                : type.reader().apply(this);
    }

    public String type() {
        return frame().type();
    }

    public Caller caller() {
        return client.caller();
    }

    /** Without one, success is not answered, so its fields need not be worked out. */
    public boolean hasRef() {
        return ref != null;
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
        ok(NO_FIELDS);
    }

    /** @param fields a record or map whose fields join the {@code ok} frame */
    public void ok(Object fields) {
        ok(ref == null ? NO_FIELDS : Json.bytes(fields));
    }

    /** @param fields a compactly written JSON object whose fields join the {@code ok} frame */
    public void ok(byte[] fields) {
        answer(ref == null ? null : okFrame(ref.bytes(), fields));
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
        answer(Json.merge(client.errorFrame(ref, failure), Json.bytes(fields)));
    }

    void readAhead(FrameType<?> type) {
        try {
            if (frame().defect() == null && type().equals(type.name())) {
                alreadyRead = read(type);
            }
        } catch (RuntimeException e) {
            // It is read again in its turn, and answered then.
        }
    }

    /** Refuses a frame that breaks the conventions, before the service sees it. */
    void check() {
        Refusal defect = frame().defect();
        if (defect != null) {
            throw defect;
        }
        if (ref == null && frame().has("ref")) {
            throw Refusal.badRequest("'ref' must be a number, or a string of at most 128 bytes.");
        }
    }

    void pong(boolean withClock) {
        answer(Json.frame("pong", new Pong(ref, withClock ? ServiceClock.nowMs() : null)));
    }

    private void answer(byte @Nullable [] reply) {
        if (!answered) {
            answered = true;
            if (reply != null) {
                client.socket().send(reply);
            }
            leaveWindow();
        }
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

    private static byte[] okFrame(byte[] ref, byte[] fields) {
        int fieldsAt = OK.length + ref.length;
        boolean bare = fields.length == NO_FIELDS.length;
        byte[] ok = Arrays.copyOf(OK, fieldsAt + (bare ? 1 : fields.length));
        System.arraycopy(ref, 0, ok, OK.length, ref.length);
        System.arraycopy(fields, 0, ok, fieldsAt, ok.length - fieldsAt);
        ok[fieldsAt] = (byte) (bare ? '}' : ',');
        return ok;
    }

    private static @Nullable RawJson usableRef(Frame frame) {
        RawJson ref = frame.raw("ref");
        if (ref == null || ref.bytes().length > MAX_REF_BYTES) {
            return null;
        }
        byte first = ref.bytes()[0];
        return first == '"' || first == '-' || Character.isDigit(first) ? ref : null;
    }
}
