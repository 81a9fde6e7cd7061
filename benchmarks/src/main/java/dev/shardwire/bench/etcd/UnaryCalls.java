package dev.shardwire.bench.etcd;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Tally;

/** Calls that run side by side, and so end in any order. A change counts once all calls before its own have ended. */
final class UnaryCalls extends GrpcConnection {
    private static final int MAX_UNDER_WAY = 1 << 16;

    private final Tally acknowledged = new Tally();
    private final int[] changes = new int[MAX_UNDER_WAY];
    private final boolean[] answered = new boolean[MAX_UNDER_WAY];
    private final boolean[] ended = new boolean[MAX_UNDER_WAY];
    private long oldest;

    UnaryCalls(Loop loop, int port, String method) {
        super(loop, port, method);
    }

    Tally acknowledged() {
        return acknowledged;
    }

    void add(Bytes request, int changeCount) {
        int slot = slot(call(request, true));
        changes[slot] = changeCount;
        answered[slot] = false;
    }

    @Override
    void onData(long call, byte[] bytes, int from, int to) {
        answered[slot(call)] = true;
    }

    @Override
    void onEnd(long call, byte[] bytes, int from, int to) {
        // A call that fails has trailers but no response, which spares us decoding its status.
        if (!answered[slot(call)]) {
            throw Scan.unexpected("etcd refused a call", bytes, from, to);
        }
        ended[slot(call)] = true;
        for (; ended[slot(oldest)]; oldest++) {
            ended[slot(oldest)] = false;
            for (int i = 0; i < changes[slot(oldest)]; i++) {
                acknowledged.arrived(acknowledged.count());
            }
        }
    }

    private static int slot(long call) {
        return (int) (call % MAX_UNDER_WAY);
    }
}
