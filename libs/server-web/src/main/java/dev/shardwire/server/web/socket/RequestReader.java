package dev.shardwire.server.web.socket;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.json.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Makes requests of what one socket gets, on its event loop, and counts them in its read window. */
final class RequestReader {
    private final ClientSocket client;
    private final ReadWindow window;
    private final Limits limits;
    private volatile @Nullable FrameType<?, ?> readAhead;
    private volatile @Nullable ToIntFunction<List<Frame>> runLength;

    RequestReader(ClientSocket client, ReadWindow window, Limits limits) {
        this.client = client;
        this.window = window;
        this.limits = limits;
    }

    void readAhead(FrameType<?, ?> type) {
        readAhead = type;
    }

    void joinRuns(ToIntFunction<List<Frame>> rule) {
        runLength = rule;
    }

    List<Request> read(byte[] text) {
        List<Frame> frames = Frames.fromSocket(text, limits).list();
        List<Request> requests = new ArrayList<>();
        int bytes = text.length;
        for (int from = 0; from < frames.size(); ) {
            int end = from + lengthOfRun(frames, from);
            if (end - from < Run.MIN_SIZE) {
                requests.add(new Request(client, frames.get(from++), List.of(), List.of()));
                continue;
            }
            List<Frame> run = frames.subList(from, end);
            requests.add(joined(run));
            // Their data is copied, while other requests may still keep the text.
            for (Frame copied : run) {
                bytes += copied.sizeBytes();
            }
            from = end;
        }
        if (!requests.isEmpty()) {
            ReadWindow.Share share = window.take(bytes, frames.size(), requests.size());
            requests.forEach(request -> request.countIn(share));
        }
        FrameType<?, ?> costly = readAhead;
        if (costly != null) {
            readAhead(costly, requests);
        }
        return requests;
    }

    Request read(Run run) {
        Frame head = Frames.fromSocket(run.head(), limits).single();
        var request = new Request(client, head, run.check(limits), List.of());
        request.countIn(window.takeForRun(run));
        return request;
    }

    private int lengthOfRun(List<Frame> frames, int from) {
        ToIntFunction<List<Frame>> rule = runLength;
        int most = Math.min(frames.size() - from, Run.MAX_SIZE);
        try {
            return rule == null || most < Run.MIN_SIZE ? 1 : rule.applyAsInt(frames.subList(from, from + most));
        } catch (Refusal unreadable) {
            // It is read again in its turn, and answered then.
            return 1;
        }
    }

    private <F> void readAhead(FrameType<F, ?> type, List<Request> requests) {
        try {
            List<Request> its = requests.stream()
                    .filter(request ->
                            request.frame().defect() == null && request.type().equals(type.name()))
                    .toList();
            List<F> bound = Frame.allAs(its.stream().map(Request::frame).toList(), type.boundTo());
            for (int i = 0; i < its.size(); i++) {
                its.get(i).setRead(type.reader().apply(client.caller(), bound.get(i)));
            }
        } catch (RuntimeException e) {
            // The rest are read in their turn, and the culprit is answered then.
        }
    }

    private Request joined(List<Frame> frames) {
        List<Run.Checked> values = new ArrayList<>(frames.size());
        List<@Nullable RawJson> refs = new ArrayList<>(frames.size());
        for (Frame frame : frames) {
            RawJson ref = Refs.of(frame);
            refs.add(ref);
            values.add(new Run.Checked(requireNonNull(frame.raw("data")), Refs.defectOf(frame, ref)));
        }
        return new Request(client, frames.get(0), values, refs);
    }
}
