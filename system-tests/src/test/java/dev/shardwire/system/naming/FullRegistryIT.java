package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.ADDRESS;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.get;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.replica;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.testkit.Tokens;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A registry at its default size, on a 256 MiB heap. The service exits if it runs out of that. */
class FullRegistryIT {
    private static final Tokens TOKENS = Tokens.withRandomSecret();
    private static final int MAX_SIZE_BYTES = 32 << 20;
    private static final int MAX_TOMBSTONES = 10_000;
    private static final int LARGE_BYTES = 15_000;
    private static final int LARGE_ENTRIES = 2_000;
    private static final String PADDING = "x".repeat(LARGE_BYTES);

    @AutoClose
    static final TestRedis redis = TestRedis.start();

    @AutoClose
    static final Service naming = replica()
            .set("shardwire.naming.max-tombstones", MAX_TOMBSTONES)
            .redis(redis)
            .tokenMode(TOKENS)
            .start();

    private static final Http admin = naming.http().token(TOKENS.admin());

    private final List<Socket> stalled = new ArrayList<>();

    /** Leaves a tenth free. The large service is listed in 30 MB, and the medium one in 150 KB. */
    @BeforeAll
    static void fill() {
        Map<String, Object> large =
                Map.of("addresses", List.of(ADDRESS), "metadata", Map.of("pad", PADDING), "ttlSeconds", 0);
        for (int i = 0; i < LARGE_ENTRIES + 10; i++) {
            admin.put(Naming.path(i < LARGE_ENTRIES ? "large" : "medium", "e" + i), large)
                    .expect(201);
        }
    }

    @AfterEach
    void everyLeaseComesBack() throws IOException {
        closeStalled();
        for (String pool : List.of("commits", "syncs", "watches", "vacancies", "listings", "listing-requests")) {
            eventually(() -> assertThat(gauge("used_bytes", pool)).as(pool).isZero());
            assertThat(gauge("size_bytes", pool)).as(pool).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/services/large", "/v1/changes?service=large"})
    void readersThatStallOnLargeAnswersHoldUpOnlyTheirOwnCaller(String large) throws IOException {
        String greedyToken = TOKENS.mint("greedy", "naming:read");
        Http greedy = naming.http().token(greedyToken);
        for (int i = 0; i < 20; i++) {
            stall(large, greedyToken);
        }
        eventually(() -> assertThat(gauge("used_bytes", "listings")).isPositive());

        admin.get("/v1/services/medium").expect(200);
        greedy.get("/v1/services").expect(200);
        assertThat(greedy.get(large).expect(503).body()).contains("large listings");

        eventually(() -> assertThat(gauge("waiting", "listings")).isZero());
        CompletableFuture<Reply> inTurn = greedy.sendAsync("GET", "/v1/changes?service=medium", null);
        eventually(() ->
                assertThat(inTurn.isDone() || gauge("waiting", "listings") > 0).isTrue());
        closeStalled();
        assertThat(get(inTurn).expect(200).json().get("entries")).hasSize(10);
    }

    @Test
    void tenTimesTheSizeIsRefusedAndRenewalsGoOn() {
        put(admin, "zone", "renewed", 0).expect(201);
        String metadata = ",\"metadata\":{\"pad\":\"" + PADDING + "\"}";
        try (TestSocket socket = admin.socket("/v1/ws")) {
            for (int batch = 0; batch < 10 * MAX_SIZE_BYTES / LARGE_BYTES / 50; batch++) {
                socket.send(IntStream.range(50 * batch, 50 * batch + 50)
                        .mapToObj(i -> register("more", i, metadata))
                        .collect(joining(",", "[", "]")));
            }
            JsonNode last = socket.request(register("more", -1, metadata));

            assertThat(last.path("detail").asString("")).contains("max-size");
            assertThat(socket.drain())
                    .isNotEmpty()
                    .allMatch(error -> error.path("code").asString("").equals("too-many"));
            eventually(() -> assertThat(naming.metric("shardwire_naming_size_bytes"))
                    .isBetween(MAX_SIZE_BYTES - 2.0 * LARGE_BYTES, (double) MAX_SIZE_BYTES));
            put(admin, "zone", "renewed", 0).expect(200);
            socket.close(1000);
        }
        eventually(() -> assertThat(Naming.ids(admin, "more")).isEmpty());
    }

    @Test
    void tenTimesTheTombstonesAreTrimmed() {
        try (TestSocket socket = admin.socket("/v1/ws")) {
            for (int first = 0; first < 10 * MAX_TOMBSTONES; first += 500) {
                socket.send(IntStream.range(first, first + 500)
                        .mapToObj(i -> register("brief", i, "")
                                + ",{\"type\":\"unregister\",\"service\":\"brief\",\"id\":\"" + i + "\"}")
                        .collect(joining(",", "[", "]")));
            }
            socket.ok(Map.of("type", "lookup", "service", "brief", "id", "0"));

            assertThat(socket.drain()).isEmpty();
        }
        assertThat(naming.metric("shardwire_naming_removals_total")).isGreaterThanOrEqualTo(10 * MAX_TOMBSTONES);
        eventually(
                () -> assertThat(naming.metric("shardwire_naming_tombstones")).isEqualTo(MAX_TOMBSTONES));
    }

    private static String register(String service, int id, String moreFields) {
        return "{\"type\":\"register\",\"service\":\"" + service + "\",\"id\":\"" + id + "\",\"addresses\":[\"a:1\"]"
                + moreFields + "}";
    }

    private static double gauge(String name, String pool) {
        return naming.metric("shardwire_memory_" + name, "pool", pool);
    }

    private void stall(String path, String token) throws IOException {
        Socket socket = new Socket();
        stalled.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), naming.port()));
        String request = "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(UTF_8));
    }

    private void closeStalled() throws IOException {
        for (Socket socket : stalled) {
            socket.close();
        }
    }
}
