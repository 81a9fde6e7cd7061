package dev.shardwire.bench.naming;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.HttpConnection;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** One naming service on its Redis. */
final class OurRegistry implements Registry {
    private static final String SERVICE_PATH = "/v1/services/" + Fleet.SERVICE;

    private final Payloads registrations = Payloads.registrations();
    private final Deployment deployment;
    private final Service naming;

    OurRegistry(Options options) {
        deployment = new Deployment(options, Jar.NAMING).start();
        naming = deployment.service(Jar.NAMING);
    }

    @Override
    public Servers servers() {
        return deployment;
    }

    @Override
    public Lane socket(Loop loop, List<String> ids) {
        List<byte[]> heads = ids.stream()
                .map(id -> Bytes.of("\"service\":\"" + Fleet.SERVICE + "\",\"id\":\"" + id + "\","))
                .toList();
        FrameSocket socket = connect(loop);
        socket.sender("hello", false, (number, frame) -> frame.add("\"watch\":[]}"))
                .send(0, 1);
        Sender sender = socket.sender("register", true, (number, frame) -> {
            frame.add(heads.get((int) (number % heads.size())));
            registrations.writeFields(number, frame);
        });
        return new Lane(sender, socket.oks());
    }

    @Override
    public Lane rest(Loop loop, List<String> ids) {
        List<byte[]> requests = ids.stream()
                .map(id -> Bytes.of("PUT " + SERVICE_PATH + "/instances/" + id))
                .toList();
        var connection = new HttpConnection(loop, naming.port());
        var body = new Bytes();
        Sender sender = (first, count) -> {
            for (long number = first; number < first + count; number++) {
                registrations.write(number, body.clear());
                connection.send(requests.get((int) (number % requests.size())), body);
            }
        };
        return new Lane(sender, connection.replies());
    }

    @Override
    public Tally watch(Loop loop) {
        var tally = new Tally();
        FrameSocket socket = connect(loop).receiveEntries(tally);
        loop.await("a watch", socket.request("hello", "\"watch\":[\"" + Fleet.SERVICE + "\"]")::isAnswered);
        return tally;
    }

    @Override
    public Map<String, Long> storedChanges() {
        Map<String, Long> changes = new HashMap<>();
        for (JsonNode entry : naming.http().get(SERVICE_PATH).expect(200).json().path("instances")) {
            changes.put(entry.path("id").asString(), Registry.changeOf(entry));
        }
        return changes;
    }

    /** Makes some changes on the given lane, and returns a lane that asks again and again for exactly those. */
    Lane resyncs(Loop loop, Lane writer, int changes) {
        JsonNode before = naming.http().get("/v1/status").expect(200).json();
        writer.send(changes);
        loop.await("the changes", () -> writer.inFlight() == 0);

        byte[] request =
                Bytes.of("GET /v1/changes?epoch=" + before.path("epoch").asString() + "&revision="
                        + before.path("revision").asLong() + "&service=" + Fleet.SERVICE);
        var connection = new HttpConnection(loop, naming.port(), (bytes, from, to) -> {
            var entries = new Tally(writer.sent() - changes);
            Payloads.stampsInto(entries).read(bytes, from, to);
            if (entries.count() != changes) {
                throw Scan.unexpected("A resync held " + entries.count() + " entries", bytes, from, to);
            }
        });
        var noBody = new Bytes();
        return new Lane((first, count) -> connection.send(request, noBody), connection.replies());
    }

    private FrameSocket connect(Loop loop) {
        return new FrameSocket(loop, naming.port(), "/v1/ws?batch=true");
    }
}
