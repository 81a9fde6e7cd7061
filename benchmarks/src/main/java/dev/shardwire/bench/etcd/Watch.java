package dev.shardwire.bench.etcd;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Reader;
import dev.shardwire.bench.load.Scan;

/** One watch on a connection of its own. Its first response confirms it, and the later ones hold events. */
final class Watch extends GrpcConnection {
    private final Reader events;
    private boolean created;

    Watch(Loop loop, int port, Bytes request, Reader events) {
        super(loop, port, "/etcdserverpb.Watch/Watch");
        this.events = events;
        call(request, false);
        send();
    }

    boolean isCreated() {
        return created;
    }

    @Override
    void onData(long call, byte[] bytes, int from, int to) {
        created = true;
        events.read(bytes, from, to);
    }

    @Override
    void onEnd(long call, byte[] bytes, int from, int to) {
        throw Scan.unexpected("etcd ended a watch", bytes, from, to);
    }
}
