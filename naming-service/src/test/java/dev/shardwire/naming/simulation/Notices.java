package dev.shardwire.naming.simulation;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.session.Owner;
import dev.shardwire.naming.sync.Outlet;
import java.util.ArrayList;
import java.util.List;

/** The far end of a socket that a story speaks for. It notes the vacant ids and the overrides, and acts on nothing. */
final class Notices implements Owner, Outlet {
    final List<String> vacant = new ArrayList<>();
    final List<Overridden> overrides = new ArrayList<>();

    @Override
    public void superseded(InstanceId id) {}

    @Override
    public void vacant(InstanceId id) {
        vacant.add(id.id());
    }

    @Override
    public void overridden(InstanceId id, Overridden news) {
        overrides.add(news);
    }

    @Override
    public void replaced() {}

    @Override
    public void send(byte[] frame) {}

    @Override
    public long unsentBytes() {
        return 0;
    }

    @Override
    public void whenWritten(Runnable callback) {}
}
