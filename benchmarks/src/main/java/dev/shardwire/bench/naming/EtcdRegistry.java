package dev.shardwire.bench.naming;

import dev.shardwire.bench.etcd.Etcd;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.testkit.TestJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An instance is one key, without a lease, which would only slow etcd down. */
final class EtcdRegistry implements Registry {
    private final Payloads registrations = Payloads.registrations();
    private final Etcd etcd = new Etcd();
    private final boolean transactions;

    /** @param transactions whether a batch of changes is one call */
    EtcdRegistry(boolean transactions) {
        this.transactions = transactions;
    }

    @Override
    public Servers servers() {
        return etcd;
    }

    @Override
    public Lane socket(Loop loop, List<String> ids) {
        return transactions
                ? etcd.transactions(loop, keys(ids), registrations)
                : etcd.puts(loop, keys(ids), registrations);
    }

    @Override
    public Lane rest(Loop loop, List<String> ids) {
        return etcd.httpPuts(loop, keys(ids), registrations);
    }

    @Override
    public Tally watch(Loop loop) {
        var tally = new Tally();
        etcd.watch(loop, Fleet.SERVICE, Payloads.stampsInto(tally));
        return tally;
    }

    @Override
    public Map<String, Long> storedChanges() {
        Map<String, Long> changes = new HashMap<>();
        etcd.read(Fleet.SERVICE).forEach((id, value) -> changes.put(id, Registry.changeOf(TestJson.parse(value))));
        return changes;
    }

    private static List<String> keys(List<String> ids) {
        return ids.stream().map(id -> Fleet.SERVICE + "/" + id).toList();
    }
}
