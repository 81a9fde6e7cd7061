package dev.shardwire.bench.load;

import dev.shardwire.testkit.Ports;

/** A keep-alive HTTP/1.1 connection on which every reply must be a 2xx with a {@code Content-Length}. */
public final class HttpConnection extends Connection {
    static final byte[] END_OF_HEADERS = Bytes.of("\r\n\r\n");

    private static final byte[] SUCCESS = Bytes.of("HTTP/1.1 2");
    private static final byte[] LENGTH = Bytes.of("Length: ");
    private static final byte[] LOWER_CASE_LENGTH = Bytes.of("length: ");

    private final Tally replies = new Tally();
    private final byte[] headers;
    private final Reader bodies;

    public HttpConnection(Loop loop, int port) {
        this(loop, port, (bytes, from, to) -> {});
    }

    public HttpConnection(Loop loop, int port, Reader bodies) {
        super(loop, port);
        this.bodies = bodies;
        headers = Bytes.of(" HTTP/1.1\r\nHost: " + Ports.HOST + ":" + port
                + "\r\nContent-Type: application/json\r\nContent-Length: ");
    }

    public Tally replies() {
        return replies;
    }

    public void send(byte[] methodAndPath, Bytes body) {
        out.add(methodAndPath)
                .add(headers)
                .addDecimal(body.size())
                .add(END_OF_HEADERS)
                .add(body);
        flush();
    }

    @Override
    protected int decode(byte[] bytes, int from, int to) {
        int body = Scan.after(bytes, from, to, END_OF_HEADERS);
        if (body < 0) {
            return from;
        }
        int length = Math.max(Scan.after(bytes, from, body, LENGTH), Scan.after(bytes, from, body, LOWER_CASE_LENGTH));
        if (length < 0 || !Scan.startsWith(bytes, from, to, SUCCESS)) {
            throw Scan.unexpected("A request failed", bytes, from, to);
        }
        int end = body + (int) Scan.decimal(bytes, length, body);
        if (end > to) {
            return from;
        }
        bodies.read(bytes, body, end);
        replies.arrived(replies.count());
        return end;
    }
}
