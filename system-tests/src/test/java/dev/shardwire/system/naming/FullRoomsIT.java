package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.cursor;
import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.status;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The default limits, all reached at once, on the image's heap. The service exits if it runs out of that. */
class FullRoomsIT {
    private static final int ENTRIES = 150_000;
    private static final int BATCH = 1_000;

    @AutoClose
    final TestRedis redis = TestRedis.start();

    @AutoClose
    final Service naming = Service.of(Jar.NAMING)
            .jvmFlags("-Xmx512m")
            .set("shardwire.limits.silence", "5m")
            .redis(redis)
            .start();

    /** A reload is the worst case, as the old registry serves until the new one is whole. */
    @Test
    void bothRoomsFitTheHeapAlsoWhileTheRegistryIsLoadedAgain() {
        try (TestSocket owner = naming.http().socket("/v1/ws")) {
            fill(owner, "zone", 32 << 20, 100_000);
            fill(owner, "p2p-peer", 40 << 20, 50_000);
            eventually(() ->
                    assertThat(naming.metric("shardwire_naming_size_bytes")).isGreaterThan(71 << 20));
            String epoch = cursor(status(naming)).epoch();

            redis.restore(redis.snapshot());

            eventually(() -> assertThat(cursor(status(naming)).epoch()).isNotEqualTo(epoch));
            Naming.awaitInTouch(naming);
            assertThat(naming.metric("shardwire_naming_entries")).isEqualTo(2 * ENTRIES);
            assertThat(naming.metric("shardwire_naming_tombstones")).isEqualTo(150_000);
        }
    }

    private static void fill(TestSocket owner, String service, int bytes, int tombstones) {
        sendEach(owner, tombstones, i -> register(service, ENTRIES + i, "") + "," + unregister(service, ENTRIES + i));
        // As stored, an entry has a status and a lease in place of the frame's type.
        int bare = register(service, 0, "").length()
                + ",'status':'up','ttlSeconds':0".length()
                - "'type':'register',".length();
        String padding = "x".repeat(bytes / ENTRIES - bare);
        sendEach(owner, ENTRIES, i -> register(service, i, padding));
        assertThat(owner.request(register(service, ENTRIES, "")).path("detail").asString(""))
                .contains("max-entries");
    }

    private static void sendEach(TestSocket owner, int count, IntFunction<String> frames) {
        for (int first = 0; first < count; first += BATCH) {
            owner.send(IntStream.range(first, first + BATCH).mapToObj(frames).collect(joining(",", "[", "]")));
            owner.ok(Map.of("type", "lookup", "service", "any", "id", "any"));
        }
    }

    private static String register(String service, int number, String padding) {
        return "{\"type\":\"register\"," + name(service, number) + ",\"addresses\":[\"a:1\"],\"metadata\":{\"pad\":\""
                + padding + "\"}}";
    }

    private static String unregister(String service, int number) {
        return "{\"type\":\"unregister\"," + name(service, number) + "}";
    }

    private static String name(String service, int number) {
        return "\"service\":\"" + service + "\",\"id\":\"instance-" + (1_000_000 + number) + "\"";
    }
}
