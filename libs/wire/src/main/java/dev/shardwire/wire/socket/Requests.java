package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingInt;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ReconnectingSocket.Answer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * One socket's unanswered requests. A service that cannot read a text drops it whole and names no {@code ref}; sending
 * one request at a time then shows which is at fault.
 */
final class Requests {
    /** A request of this size is never batched, so it is a text of its own. */
    private static final int UNBATCHED_BYTES = 64 * 1024;

    private final WireSocket socket;
    private final Map<Long, Request> unanswered = new LinkedHashMap<>();
    private final Queue<Request> unsent = new ArrayDeque<>(0);
    private boolean oneAtATime;
    private long lastRef;

    /** @param isRun whether the tail is the body of a run, and not the rest of the frame */
    private record Request(Answer answer, byte[] head, byte[] tail, boolean isRun) {
        int size() {
            return head.length + tail.length;
        }
    }

    Requests(WireSocket socket, boolean oneAtATime) {
        this.socket = socket;
        this.oneAtATime = oneAtATime;
    }

    void add(Answer answer, byte[] head, byte[] tail, boolean isRun) {
        Request request = new Request(answer, head, tail, isRun);
        if (oneAtATime) {
            unsent.add(request);
            sendWhatMayGo();
        } else {
            transmit(request);
        }
    }

    void sendFreely() {
        oneAtATime = false;
        sendWhatMayGo();
    }

    /** False if the frame answers no request. */
    boolean onAnswer(long ref, Frame frame) {
        Request request = unanswered.get(ref);
        if (request == null) {
            return false;
        }
        if (request.answer.endsWith(frame)) {
            unanswered.remove(ref);
            sendWhatMayGo();
        }
        if (frame.type().equals("error")) {
            request.answer.error(frame);
        } else {
            request.answer.ok(frame);
        }
        return true;
    }

    /** Refuses the request whose text was dropped. False if that may have been any of several. */
    boolean onTextDropped(Refusal why) {
        if (unanswered.isEmpty()) {
            return true;
        }
        var largest = Collections.max(unanswered.entrySet(), Map.Entry.comparingByValue(comparingInt(Request::size)));
        boolean isCertainlyTooLarge = why.status() == 413 && largest.getValue().size() > UNBATCHED_BYTES;
        if (unanswered.size() > 1 && !isCertainlyTooLarge) {
            return false;
        }
        Answer atFault = largest.getValue().answer;
        unanswered.remove(largest.getKey());
        sendFreely();
        atFault.refused(why);
        return true;
    }

    void failAll(Refusal why) {
        List<Request> lost =
                Stream.concat(unanswered.values().stream(), unsent.stream()).toList();
        unanswered.clear();
        unsent.clear();
        lost.forEach(request -> request.answer.refused(why));
    }

    private void sendWhatMayGo() {
        while (!unsent.isEmpty() && (!oneAtATime || unanswered.isEmpty())) {
            transmit(unsent.remove());
        }
    }

    private void transmit(Request request) {
        unanswered.put(++lastRef, request);
        byte[] opening = ("{\"ref\":" + lastRef + ",").getBytes(ISO_8859_1);
        if (request.isRun) {
            socket.sendRun(opening, request.head, request.tail);
        } else {
            socket.send(opening, request.head, request.tail);
        }
    }
}
