package dev.shardwire.bench.etcd;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Connection;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.testkit.Ports;

/**
 * As much of HTTP/2 as calling one gRPC method needs. A stock client would take a large share of the cores that it
 * shares with etcd, and so make etcd look slow. A request must fit a stream's first window, 64 KiB.
 */
abstract class GrpcConnection extends Connection {
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RESET = 3;
    private static final int SETTINGS = 4;
    private static final int PING = 6;
    private static final int GO_AWAY = 7;
    private static final int WINDOW_UPDATE = 8;

    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;
    private static final int INITIAL_WINDOW_SETTING = 4;

    private static final int HEADER_BYTES = 9;
    private static final int MAX_FRAME_BYTES = 16_384;
    private static final int RECEIVE_WINDOW_BYTES = 1 << 30;

    /** HPACK: POST and http from the static table, then the four entries that the first call put in the dynamic one. */
    private static final Bytes REPEATED_HEADERS = new Bytes().addBigEndian(0x83_86_C1_C0_BF_BEL, 6);

    private final Bytes message = new Bytes();
    /** Frames that wait for the server's window. */
    private final Bytes waiting = new Bytes();

    private Bytes headers;
    private long sendWindowBytes = 65_535;
    private int receivedBytes;
    private long calls;

    GrpcConnection(Loop loop, int port, String method) {
        super(loop, port);
        out.add("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
        frame(out, 6, SETTINGS, 0, 0).addBigEndian(INITIAL_WINDOW_SETTING, 2).addBigEndian(RECEIVE_WINDOW_BYTES, 4);
        frame(out, 4, WINDOW_UPDATE, 0, 0).addBigEndian(RECEIVE_WINDOW_BYTES, 4);
        headers = firstHeaders(method, Ports.HOST + ":" + port);
    }

    /** Part of the response to a call. Calls are numbered from 0. */
    abstract void onData(long call, byte[] bytes, int from, int to);

    /** The trailers that end a call. */
    abstract void onEnd(long call, byte[] bytes, int from, int to);

    /** Queues a call, and returns its number. */
    final long call(Bytes request, boolean lastRequest) {
        long stream = 2 * calls + 1;
        frame(waiting, headers.size(), HEADERS, END_HEADERS, stream).add(headers);
        headers = REPEATED_HEADERS;
        message.clear().addByte(0).addBigEndian(request.size(), 4).add(request);
        for (int at = 0; at < message.size(); at += MAX_FRAME_BYTES) {
            int end = Math.min(at + MAX_FRAME_BYTES, message.size());
            int flags = lastRequest && end == message.size() ? END_STREAM : 0;
            frame(waiting, end - at, DATA, flags, stream).add(message.array(), at, end);
        }
        return calls++;
    }

    final void send() {
        int at = 0;
        while (at < waiting.size()) {
            int length = (int) Scan.bigEndian(waiting.array(), at, 3);
            int cost = waiting.array()[at + 3] == DATA ? length : 0;
            if (cost > sendWindowBytes) {
                break;
            }
            sendWindowBytes -= cost;
            at += HEADER_BYTES + length;
        }
        out.add(waiting.array(), 0, at);
        waiting.dropFirst(at);
        flush();
    }

    @Override
    protected final int decode(byte[] bytes, int from, int to) {
        int start = from + HEADER_BYTES;
        if (start > to) {
            return from;
        }
        int end = start + (int) Scan.bigEndian(bytes, from, 3);
        if (end > to) {
            return from;
        }
        int flags = bytes[from + 4];
        long stream = Scan.bigEndian(bytes, from + 5, 4);
        switch (bytes[from + 3]) {
            case DATA -> {
                onData(stream / 2, bytes, start, end);
                reopenWindow(end - start);
            }
            case HEADERS -> {
                if ((flags & END_STREAM) != 0) {
                    onEnd(stream / 2, bytes, start, end);
                }
            }
            case SETTINGS -> {
                if ((flags & ACK) == 0) {
                    frame(out, 0, SETTINGS, ACK, 0);
                }
            }
            case PING -> frame(out, end - start, PING, ACK, 0).add(bytes, start, end);
            case WINDOW_UPDATE -> {
                if (stream == 0) {
                    sendWindowBytes += Scan.bigEndian(bytes, start, 4);
                    send();
                }
            }
            case RESET, GO_AWAY -> throw Scan.unexpected("etcd broke off", bytes, start, end);
            default -> throw Scan.unexpected("etcd sent an unknown frame", bytes, from, end);
        }
        return end;
    }

    private void reopenWindow(int count) {
        receivedBytes += count;
        if (receivedBytes > RECEIVE_WINDOW_BYTES / 2) {
            frame(out, 4, WINDOW_UPDATE, 0, 0).addBigEndian(receivedBytes, 4);
            receivedBytes = 0;
        }
    }

    /** HPACK: each literal is marked to be kept, and all but the last take their name from the static table. */
    private static Bytes firstHeaders(String method, String authority) {
        var block = new Bytes().addByte(0x83).addByte(0x86);
        literal(block.addByte(0x44), method);
        literal(block.addByte(0x41), authority);
        literal(block.addByte(0x5F), "application/grpc");
        return literal(literal(block.addByte(0x40), "te"), "trailers");
    }

    private static Bytes literal(Bytes block, String text) {
        return block.addByte(text.length()).add(text);
    }

    private static Bytes frame(Bytes target, int length, int type, int flags, long stream) {
        return target.addBigEndian(length, 3).addByte(type).addByte(flags).addBigEndian(stream, 4);
    }
}
