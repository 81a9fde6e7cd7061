package dev.shardwire.bus.api;

import dev.shardwire.bus.api.BusController.Buses;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.server.web.request.Search;
import dev.shardwire.wire.BusPath;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Buses as they were at one moment, parents first. It never changes, so it can be searched off the state loop.
 *
 * @param total counts those that were left out too
 */
record BusListing(List<Listed> buses, int total) {
    record Listed(Replica replica, BusState state, BusPath path) {}

    /** On the state loop. */
    static BusListing of(List<Replica> among, Function<Replica, List<Bus>> topsIn, int most) {
        List<Listed> buses = new ArrayList<>();
        int total = 0;
        for (Replica replica : among) {
            for (Bus top : topsIn.apply(replica)) {
                top.subtree(most - buses.size())
                        .forEach(bus -> buses.add(new Listed(replica, bus.state(), bus.path())));
                total += top.subtreeSize();
            }
        }
        return new BusListing(buses, total);
    }

    BusListing matching(Search search, int most) {
        boolean isPath = search.text().contains("/");
        List<Listed> found = buses.stream()
                .filter(bus -> search.matches(isPath ? bus.path.text() : bus.state.name()))
                .toList();
        return new BusListing(found.subList(0, Math.min(most, found.size())), found.size());
    }

    /** On the state loop, which knows the backlogs. */
    Buses views() {
        return new Buses(
                buses.stream()
                        .map(bus -> BusView.of(bus.replica, bus.state, bus.path))
                        .toList(),
                total);
    }
}
