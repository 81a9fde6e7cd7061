package dev.shardwire.bench.nats;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Reader;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.WebSocket;
import java.util.ArrayList;
import java.util.List;

/** The NATS client protocol: a stream of commands, which may be cut into frames anywhere. */
public final class NatsSocket extends WebSocket {
    private static final byte[] END = Bytes.of("\r\n");
    private static final byte[] MESSAGE = Bytes.of("MSG ");
    private static final byte[] PING = Bytes.of("PING");
    private static final byte[] PONG = Bytes.of("PONG");
    private static final byte[] INFO = Bytes.of("INFO");

    private final Loop loop;
    private final Bytes commands = new Bytes();
    private final Bytes unfinished = new Bytes();
    /** By subscription id, which is one digit. */
    private final List<Reader> readers = new ArrayList<>();

    private boolean caughtUp;

    NatsSocket(Loop loop, int port) {
        super(loop, port, "/");
        this.loop = loop;
        commands.add("CONNECT {\"verbose\":false,\"pedantic\":false,\"protocol\":1}\r\n");
    }

    /** Returns when the subscription holds. */
    public NatsSocket subscribe(String subject, Reader payloads) {
        commands.add("SUB " + subject + " " + readers.size() + "\r\nPING\r\n");
        readers.add(payloads);
        caughtUp = false;
        sendCommands();
        loop.await("NATS to take a subscription", () -> caughtUp);
        return this;
    }

    /** Sends a batch as one frame. A reply subject follows the subject after a space. */
    public Sender publisher(String subjects, Payloads payloads) {
        byte[] head = Bytes.of("PUB " + subjects + " ");
        return (first, count) -> {
            for (long number = first; number < first + count; number++) {
                commands.add(head).addDecimal(payloads.length(number)).add(END);
                payloads.write(number, commands);
                commands.add(END);
            }
            sendCommands();
        };
    }

    /** Answers each request on a subject with what {@code replies} writes for it; those of one frame go together. */
    public void serve(String subject, String replySubject, Replies replies) {
        byte[] head = Bytes.of("PUB " + replySubject + " ");
        var reply = new Bytes();
        subscribe(subject, (bytes, from, to) -> {
            replies.write(bytes, from, to, reply.clear());
            commands.add(head).addDecimal(reply.size()).add(END).add(reply).add(END);
        });
    }

    /** Makes the reply to one request. */
    public interface Replies {
        void write(byte[] request, int from, int to, Bytes reply);
    }

    /** Calls the JetStream API, and waits for its consent. */
    public void jetStream(String call, String json) {
        String inbox = "inbox." + call;
        var answer = new Bytes();
        subscribe(inbox, answer::add);
        commands.add("PUB $JS.API." + call + " " + inbox + " " + json.length() + "\r\n" + json + "\r\n");
        sendCommands();
        loop.await("JetStream to answer " + call, () -> answer.size() > 0);
        if (Scan.after(answer.array(), 0, answer.size(), Bytes.of("\"error\"")) >= 0) {
            throw Scan.unexpected("JetStream refused", answer.array(), 0, answer.size());
        }
    }

    @Override
    protected void onFrame(byte[] bytes, int from, int to) {
        if (unfinished.size() == 0) {
            unfinished.add(bytes, readCommands(bytes, from, to), to);
        } else {
            unfinished.add(bytes, from, to);
            unfinished.dropFirst(readCommands(unfinished.array(), 0, unfinished.size()));
        }
        if (commands.size() > 0) {
            sendCommands();
        }
    }

    /** Returns where the first unfinished command starts. */
    private int readCommands(byte[] bytes, int from, int to) {
        int at = from;
        for (int lineEnd = Scan.indexOf(bytes, at, to, '\n');
                lineEnd >= 0;
                lineEnd = Scan.indexOf(bytes, at, to, '\n')) {
            int end = lineEnd + 1;
            if (Scan.startsWith(bytes, at, to, MESSAGE)) {
                int payloadEnd = end + lastNumber(bytes, lineEnd - 1);
                if (payloadEnd + END.length > to) {
                    break;
                }
                int id = bytes[Scan.indexOf(bytes, at + MESSAGE.length, to, ' ') + 1] - '0';
                readers.get(id).read(bytes, end, payloadEnd);
                end = payloadEnd + END.length;
            } else if (Scan.startsWith(bytes, at, to, PING)) {
                commands.add(PONG).add(END);
            } else if (Scan.startsWith(bytes, at, to, PONG)) {
                caughtUp = true;
            } else if (!Scan.startsWith(bytes, at, to, INFO)) {
                throw Scan.unexpected("NATS sent", bytes, at, end);
            }
            at = end;
        }
        return at;
    }

    private static int lastNumber(byte[] bytes, int end) {
        int start = end;
        while (bytes[start - 1] != ' ') {
            start--;
        }
        return (int) Scan.decimal(bytes, start, end);
    }

    private void sendCommands() {
        addFrame(BINARY, commands.array(), 0, commands.size());
        commands.clear();
        flush();
    }
}
