package dev.shardwire.bench.load;

import dev.shardwire.testkit.Ports;
import java.util.concurrent.ThreadLocalRandom;

/** The client's end of a WebSocket. Frames sent before the handshake has ended wait for it. */
public abstract class WebSocket extends Connection {
    protected static final int TEXT = 1;
    protected static final int BINARY = 2;

    private static final int CLOSE = 8;
    private static final int PING = 9;
    private static final int PONG = 10;
    private static final byte[] SWITCHING = Bytes.of("HTTP/1.1 101");

    private boolean open;

    protected WebSocket(Loop loop, int port, String path) {
        super(loop, port);
        out.add("GET " + path + " HTTP/1.1\r\nHost: " + Ports.HOST + ":" + port + "\r\n")
                .add("Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n")
                .add("Sec-WebSocket-Key: c2hhcmR3aXJlIGJlbmNoIQ==\r\n\r\n");
        super.flush();
    }

    protected abstract void onFrame(byte[] bytes, int from, int to);

    /** Queues a frame, masked as a browser would: a server may skip the work of a zero mask. */
    protected final void addFrame(int opcode, byte[] payload, int from, int to) {
        int length = to - from;
        out.addByte(0x80 | opcode);
        if (length < 126) {
            out.addByte(0x80 | length);
        } else if (length <= 0xFFFF) {
            out.addByte(0x80 | 126).addBigEndian(length, 2);
        } else {
            out.addByte(0x80 | 127).addBigEndian(length, 8);
        }
        int mask = ThreadLocalRandom.current().nextInt();
        out.addBigEndian(Integer.reverseBytes(mask), 4);
        long wideMask = Integer.toUnsignedLong(mask) * 0x1_0000_0001L;
        int start = out.extend(length);
        byte[] masked = out.array();
        int i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            Scan.WORDS.set(masked, start + i, (long) Scan.WORDS.get(payload, from + i) ^ wideMask);
        }
        for (; i < length; i++) {
            masked[start + i] = (byte) (payload[from + i] ^ (mask >> (8 * (i % 4))));
        }
    }

    @Override
    protected final void flush() {
        if (open) {
            super.flush();
        }
    }

    @Override
    protected final int decode(byte[] bytes, int from, int to) {
        if (!open) {
            return decodeHandshake(bytes, from, to);
        }
        if (to - from < 2) {
            return from;
        }
        int shortLength = bytes[from + 1] & 0x7F;
        int lengthBytes = shortLength < 126 ? 0 : shortLength == 126 ? 2 : 8;
        int start = from + 2 + lengthBytes;
        if (start > to) {
            return from;
        }
        int end = start + (lengthBytes == 0 ? shortLength : (int) Scan.bigEndian(bytes, from + 2, lengthBytes));
        if (end > to) {
            return from;
        }
        if ((bytes[from] & 0x80) == 0) {
            throw Scan.unexpected("The server sent a fragment, which no benchmark needs", bytes, start, end);
        }
        switch (bytes[from] & 0x0F) {
            case CLOSE -> throw Scan.unexpected("The server closed a socket", bytes, Math.min(start + 2, end), end);
            case PING -> addFrame(PONG, bytes, start, end);
            default -> onFrame(bytes, start, end);
        }
        return end;
    }

    private int decodeHandshake(byte[] bytes, int from, int to) {
        int end = Scan.after(bytes, from, to, HttpConnection.END_OF_HEADERS);
        if (end < 0) {
            return from;
        }
        if (!Scan.startsWith(bytes, from, to, SWITCHING)) {
            throw Scan.unexpected("The server refused a socket", bytes, from, to);
        }
        open = true;
        return end;
    }
}
