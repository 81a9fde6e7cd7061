package dev.shardwire.server.redis;

import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.List;

/**
 * What a script did.
 *
 * @param reply what it returned
 * @param position the end of the log when it finished
 * @param millis its {@code now}
 * @param appended the entries that it added to the log
 */
public record Result(Reply reply, LogPosition position, long millis, List<LogEntry> appended) {
    /** Reads the reply of {@code guarded.lua}. */
    static Result of(Reply envelope, List<byte[]> arguments) {
        var epoch = new Epoch(envelope.get(0).text());
        long head = envelope.get(1).number();
        long millis = envelope.get(2).number();
        Reply payloads = envelope.get(4);
        List<LogEntry> appended = new ArrayList<>(payloads.size());
        long sequence = head - payloads.size();
        for (int i = 0; i < payloads.size(); i++) {
            Reply payload = payloads.get(i);
            byte[] bytes = payload.isNumber() ? arguments.get((int) payload.number() - 1) : payload.bytes();
            appended.add(new LogEntry(epoch, ++sequence, millis, bytes));
        }
        return new Result(envelope.get(3), new LogPosition(epoch, head), millis, appended);
    }
}
