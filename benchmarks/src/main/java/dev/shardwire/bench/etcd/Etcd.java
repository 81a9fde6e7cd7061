package dev.shardwire.bench.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.HttpConnection;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Reader;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A cluster of one {@code etcd}. A lane writes message n to key n, counting round its keys. */
public final class Etcd implements Servers {
    private static final byte[] HTTP_PUT = Bytes.of("POST /v3/kv/put");
    private static final byte[] HTTP_PUT_END = Bytes.of("\"}");

    private final Path folder = Project.newFolder("etcd");
    private final int port = Ports.free();
    private final String url = "http://" + Ports.HOST + ":" + port;
    private final Child server;

    public Etcd() {
        String peerUrl = "http://" + Ports.HOST + ":" + Ports.free();
        var command = new ProcessBuilder(
                "etcd",
                "--data-dir=" + folder,
                "--listen-client-urls=" + url,
                "--advertise-client-urls=" + url,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl,
                // It keeps every version, and must not stop at its default of 2 GiB.
                "--quota-backend-bytes=" + (8L << 30),
                "--logger=zap",
                "--log-level=error");
        command.environment().keySet().removeIf(name -> name.matches("(?i)ETCD_.*|.*_PROXY"));
        if (System.getProperty("os.arch").equals("aarch64")) {
            command.environment().put("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        server = Processes.start(
                "etcd", command, child -> Http.at(url).get("/health").status() == 200);
    }

    /** One call for each put, many under way at once. */
    public Lane puts(Loop loop, List<String> keys, Payloads values) {
        var calls = new UnaryCalls(loop, port, "/etcdserverpb.KV/Put");
        var requests = new Requests(keys, values);
        return new Lane(
                (first, count) -> {
                    for (int i = 0; i < count; i++) {
                        calls.add(requests.put(first + i), 1);
                    }
                    calls.send();
                },
                calls.acknowledged());
    }

    /** One transaction for each batch of up to 128 puts. */
    public Lane transactions(Loop loop, List<String> keys, Payloads values) {
        var calls = new UnaryCalls(loop, port, "/etcdserverpb.KV/Txn");
        var requests = new Requests(keys, values);
        return new Lane(
                (first, count) -> {
                    calls.add(requests.transaction(first, count), count);
                    calls.send();
                },
                calls.acknowledged());
    }

    /** One request to the HTTP gateway for each put. */
    public Lane httpPuts(Loop loop, List<String> keys, Payloads values) {
        var connection = new HttpConnection(loop, port);
        List<byte[]> heads = keys.stream()
                .map(key -> Bytes.of("{\"key\":\"" + base64(key) + "\",\"value\":\""))
                .toList();
        var value = new Bytes();
        var body = new Bytes();
        return new Lane(
                (first, count) -> {
                    for (long number = first; number < first + count; number++) {
                        values.write(number, value.clear());
                        byte[] encoded = Base64.getEncoder()
                                .encode(ByteBuffer.wrap(value.array(), 0, value.size()))
                                .array();
                        body.clear().add(heads.get((int) (number % heads.size())));
                        connection.send(HTTP_PUT, body.add(encoded).add(HTTP_PUT_END));
                    }
                },
                connection.replies());
    }

    /** Opens a connection that watches a folder of keys, and returns when the watch holds. */
    public void watch(Loop loop, String folderKey, Reader events) {
        var watch = new Watch(loop, port, Requests.watch(folderKey + "/", endOf(folderKey)), events);
        loop.await("etcd to take a watch", watch::isCreated);
    }

    /** The values under a folder of keys, by the rest of the key. */
    public Map<String, String> read(String folderKey) {
        JsonNode range = Http.at(url)
                .post("/v3/kv/range", Map.of("key", base64(folderKey + "/"), "range_end", base64(endOf(folderKey))))
                .expect(200)
                .json();
        Map<String, String> values = new HashMap<>();
        for (JsonNode pair : range.path("kvs")) {
            values.put(text(pair.path("key")).substring(folderKey.length() + 1), text(pair.path("value")));
        }
        return values;
    }

    @Override
    public List<String> versions() {
        return List.of(
                "etcd " + Http.at(url).get("/version").json().path("etcdserver").asString());
    }

    @Override
    public Map<String, Long> pids() {
        return Map.of("etcd", server.pid());
    }

    @Override
    public void close() {
        server.close();
        Project.delete(folder);
    }

    /** A zero is the character after a slash. */
    private static String endOf(String folderKey) {
        return folderKey + "0";
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(Bytes.of(text));
    }

    private static String text(JsonNode base64) {
        return new String(base64.binaryValue(), UTF_8);
    }
}
