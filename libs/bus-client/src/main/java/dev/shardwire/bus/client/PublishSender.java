package dev.shardwire.bus.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ReconnectingSocket.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Puts a client's publishes on its socket. Those in a row that differ only in their data leave as one {@link Run}, whose
 * data only the router parses. On the client's event loop.
 */
final class PublishSender {
    private static final int MAX_RUN_BYTES = 64 * 1024;
    private static final byte[] DATA = ",\"data\":".getBytes(ISO_8859_1);
    private static final byte[] TRANSIENT_HEAD = "\"type\":\"publish\",".getBytes(ISO_8859_1);

    private final Executor loop;
    private final ReconnectingSocket socket;
    private final Runnable flush = this::flush;

    private List<Gathered> gathered = new ArrayList<>();
    private int gatheredBytes;

    /** A publish that has a {@code seq}, and gets an id. */
    interface Numbered extends Answer {
        long seq();

        /** The frame's {@code type} and numbers, with a comma after each. */
        byte[] head();

        void published(String id, Frame ok);

        @Override
        default void ok(Frame ok) {
            published(Message.text(ok, "id"), ok);
        }
    }

    private record Gathered(Answer answer, byte[] fields, RawJson data) {
        @SuppressWarnings("ReferenceEquality") // Equal fields are written only once.
        boolean follows(Gathered last) {
            return fields == last.fields
                    && (!(answer instanceof Numbered next) || next.seq() == ((Numbered) last.answer).seq() + 1);
        }

        byte[] head() {
            return answer instanceof Numbered numbered ? numbered.head() : TRANSIENT_HEAD;
        }
    }

    PublishSender(Executor loop, ReconnectingSocket socket) {
        this.loop = loop;
        this.socket = socket;
    }

    /** @param fields from {@link PublishFrames#fields} */
    void send(Answer answer, byte[] fields, RawJson data) {
        var next = new Gathered(answer, fields, data);
        if (socket.maxRunBytes() == 0) {
            requestAlone(next);
            return;
        }
        // With its fields, since the router keeps those for each.
        int bytes = fields.length + Run.bytesFor(data.bytes());
        if (!gathered.isEmpty() && !hasRoomFor(next, bytes)) {
            flush();
        }
        gathered.add(next);
        gatheredBytes += bytes;
        socket.holdBack(flush);
    }

    private boolean hasRoomFor(Gathered next, int bytes) {
        int room = Math.min(MAX_RUN_BYTES, socket.maxRunBytes() / 2);
        return next.follows(gathered.get(gathered.size() - 1))
                && gatheredBytes + bytes <= room
                && gathered.size() < Run.MAX_SIZE;
    }

    private void flush() {
        List<Gathered> taken = gathered;
        gathered = new ArrayList<>();
        gatheredBytes = 0;
        if (taken.size() >= Run.MIN_SIZE) {
            requestRun(taken);
        } else {
            taken.forEach(this::requestAlone);
        }
    }

    private void requestAlone(Gathered publish) {
        byte[] tail;
        try {
            tail = Json.closed(publish.fields, DATA, publish.data.checked().bytes());
        } catch (Refusal notJson) {
            // Not at once, as its callback may send later publishes.
            loop.execute(() -> publish.answer.refused(notJson));
            return;
        }
        socket.request(publish.answer, publish.head(), tail);
    }

    private void requestRun(List<Gathered> run) {
        List<Answer> answers = new ArrayList<>(run.size());
        List<byte[]> values = new ArrayList<>(run.size());
        for (Gathered publish : run) {
            answers.add(publish.answer);
            values.add(publish.data.bytes());
        }
        socket.requestRun(new RunAnswer(answers), Json.closed(run.get(0).head(), run.get(0).fields), Run.body(values));
    }
}
