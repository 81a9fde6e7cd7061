package dev.shardwire.bench.gateway;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Reader;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.WebSocket;
import java.util.ArrayList;
import java.util.List;

/** A socket whose answers come in any order. An error, a gap or any other frame that nobody reads fails the run. */
final class GameSocket extends WebSocket {
    private static final byte[] TYPE = Bytes.of("{\"type\":\"");

    private final List<byte[]> types = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();

    GameSocket(Loop loop, int port, String path) {
        super(loop, port, path);
    }

    /** The whole number that follows a text in a frame. */
    static long numberAfter(byte[] text, byte[] bytes, int from, int to) {
        return Scan.decimal(bytes, after(text, bytes, from, to), to);
    }

    static int after(byte[] text, byte[] bytes, int from, int to) {
        int at = Scan.after(bytes, from, to, text);
        if (at < 0) {
            throw Scan.unexpected("A frame lacks a field", bytes, from, to);
        }
        return at;
    }

    GameSocket on(String type, Reader reader) {
        types.add(Bytes.of(type + "\""));
        readers.add(reader);
        return this;
    }

    void send(Bytes text) {
        addFrame(TEXT, text.array(), 0, text.size());
        flush();
    }

    @Override
    protected void onFrame(byte[] bytes, int from, int to) {
        int at = Scan.after(bytes, from, to, TYPE);
        while (at >= 0) {
            int next = Scan.after(bytes, at, to, TYPE);
            int end = next < 0 ? to : next - TYPE.length;
            readerOf(bytes, at, end).read(bytes, at, end);
            at = next;
        }
    }

    private Reader readerOf(byte[] bytes, int at, int end) {
        for (int i = 0; i < types.size(); i++) {
            if (Scan.startsWith(bytes, at, end, types.get(i))) {
                return readers.get(i);
            }
        }
        throw Scan.unexpected("The service sent", bytes, at - TYPE.length, end);
    }
}
