package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.register;
import static dev.shardwire.system.naming.Naming.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * Writers that fight over a few ids, and the history that their acknowledgements spell out. That history owes nothing to
 * the syncs, so it can judge them.
 */
final class Churn {
    private static final int IDS = 600;

    private final String service;
    private final Random random = new Random(7);
    private final List<String> idByRef = new ArrayList<>();
    private final NavigableMap<Long, Integer> refByRevision = new TreeMap<>();

    Churn(String service) {
        this.service = service;
    }

    void send(TestSocket writer, int count) {
        List<Map<String, Object>> frames = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int ref = idByRef.size();
            idByRef.add("i" + random.nextInt(IDS));
            Map<String, Object> frame = with(register(service, idByRef.get(ref)), "metadata", Map.of("ref", ref));
            frames.add(with(frame, "ref", ref));
        }
        writer.send(frames);
    }

    void collect(TestSocket writer, int count) {
        for (int answered = 0; answered < count; ) {
            JsonNode frame = writer.next();
            assertThat(frame.get("type").asString()).as(frame::toString).isNotEqualTo("error");
            if (frame.has("ref")) {
                answered++;
                assertThat(refByRevision.put(
                                frame.get("revision").asLong(), frame.get("ref").asInt()))
                        .as("another write with the same revision")
                        .isNull();
            }
        }
    }

    /** Replays a watcher's syncs, and compares its view with the history after each. */
    void verify(TestSocket watcher) {
        Map<String, Integer> view = new HashMap<>();
        Map<String, Integer> truth = new HashMap<>();
        long reached = -1;
        while (reached < refByRevision.lastKey()) {
            JsonNode sync = watcher.await("sync");
            for (JsonNode entry : sync.get("entries")) {
                view.put(entry.get("id").asString(), entry.at("/metadata/ref").asInt());
            }
            if (!sync.get("more").asBoolean()) {
                long revision = sync.get("revision").asLong();
                refByRevision
                        .subMap(reached, false, revision, true)
                        .values()
                        .forEach(ref -> truth.put(idByRef.get(ref), ref));
                assertThat(view.equals(truth))
                        .as("the view at revision %d", revision)
                        .isTrue();
                reached = revision;
            }
        }
    }
}
