package dev.shardwire.bench.eureka;

import static java.util.stream.Collectors.toSet;

import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestSocket;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Each instance is a socket of its own, and the watcher is our Java client. */
final class OurDiscovery implements Discovery {
    private final Map<String, TestSocket> instances = new HashMap<>();
    private final Deployment deployment;
    private final Service naming;
    private final NamingClient watcher;

    OurDiscovery(Options options) {
        deployment = new Deployment(options, Jar.NAMING).start();
        naming = deployment.service(Jar.NAMING);
        watcher = NamingClient.to(URI.create(naming.url())).watch(SERVICE).start();
    }

    @Override
    public void register(String id) {
        var entry = Map.of("service", SERVICE, "id", id, "addresses", List.of("127.0.0.1:7000"));
        TestSocket socket = naming.http().socket("/v1/ws");
        instances.put(id, socket.send(Map.of("type", "hello", "watch", List.of(), "register", List.of(entry))));
    }

    @Override
    public void crash(String id) {
        Objects.requireNonNull(instances.get(id)).abort();
    }

    @Override
    public void silence(String id) {
        Objects.requireNonNull(instances.get(id)).stopReading();
    }

    @Override
    public Set<String> seen() {
        return watcher.view().instances(SERVICE).stream().map(Entry::id).collect(toSet());
    }

    @Override
    public void close() {
        watcher.close();
        instances.values().forEach(TestSocket::abort);
        deployment.close();
    }
}
