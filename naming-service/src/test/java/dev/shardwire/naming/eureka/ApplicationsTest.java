package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.naming.api.Listings.Sized;
import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.wire.json.Json;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ApplicationsTest {
    private static final Cursor CURSOR = new Cursor("e1", 1);

    private final Applications json = new Applications(Encoding.JSON, 1 << 20, 1 << 20);

    /** The client follows Eureka's rules: it applies the delta, and fetches everything if its counts then differ from the hash. */
    @Test
    void aClientThatMissedAnyChangesEndsUpRightAfterOneDelta() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            List<Instance> before = someInstances(random);
            List<Instance> now = someInstances(random);
            List<Instance> remembered =
                    before.stream().filter(any -> random.nextBoolean()).toList();
            Map<String, JsonNode> truth = apply(new HashMap<>(), all(now, List.of()));

            JsonNode delta = all(now, remembered);
            Map<String, JsonNode> client = apply(apply(new HashMap<>(), all(before, List.of())), delta);

            assertThat(hashOf(client).equals(delta.path("apps__hashcode").asString()))
                    .as("round %d", round)
                    .isEqualTo(client.equals(truth));
            assertThat(client).containsAllEntriesOf(truth);
        }
    }

    @Test
    void aNativeEntryHasItsWebAddressAndOneWithoutAPortIsLeftOut() {
        JsonNode applications = all(
                List.of(
                        instance(Registration.of("Zone", "1", "udp://a:1", "https://[::1]/play"), false),
                        instance(Registration.of("local", "2", "unix:/run/zone.sock"), false)),
                List.of());

        assertThat(applications.path("apps__hashcode").asString()).isEqualTo("UP_1_");
        assertThat(applications.path("application"))
                .singleElement()
                .asString()
                .contains(
                        "\"app\":\"ZONE\"",
                        "\"ipAddr\":\"::1\"",
                        "\"vipAddress\":\"Zone\"",
                        "\"securePort\":{\"$\":443,\"@enabled\":\"true\"}");
    }

    @Test
    void noNameOrMetadataBreaksTheXml() {
        Registration odd = Registration.of("a<b", "]]>&", "a:1")
                .withMetadata(Map.of("1 é:x", "\0</metadata>", "@class", "\"", "$", "$"));

        String xml = text(
                new Applications(Encoding.XML, 1 << 20, 1 << 20).all(CURSOR, List.of(instance(odd, false)), List.of()));

        JsonNode instance = Xml.read(xml).at("/applications/application/instance");
        assertThat(instance.path("instanceId").asString()).isEqualTo("]]>&");
        assertThat(instance.path("metadata").toString())
                .isEqualTo("{\"_\":\"$\",\"_1___x\":\"\uFFFD</metadata>\",\"_class\":\"\\\"\"}");
    }

    @Test
    void anAnswerThatCouldNotBeHeldIsRefusedBeforeItIsMade() {
        List<Instance> many = Collections.nCopies(2_000, instance(Registration.of("zone", "1", "a:1"), false));

        assertThatThrownBy(() -> json.all(CURSOR, many, List.of())).hasMessageContaining("too-many");
    }

    private JsonNode all(List<Instance> listed, List<Instance> former) {
        return Json.MAPPER.readTree(text(json.all(CURSOR, listed, former))).path("applications");
    }

    private static String text(Sized<List<byte[]>> sized) {
        return sized.answer().get().stream()
                .map(part -> new String(part, UTF_8))
                .collect(joining());
    }

    private static Map<String, JsonNode> apply(Map<String, JsonNode> client, JsonNode applications) {
        applications
                .path("application")
                .forEach(application -> application
                        .path("instance")
                        .forEach(instance -> client.compute(
                                instance.path("app").asString()
                                        + instance.path("instanceId").asString(),
                                (id, known) ->
                                        instance.path("actionType").asString().equals("DELETED") ? null : instance)));
        return client;
    }

    private static String hashOf(Map<String, JsonNode> client) {
        Map<String, Integer> counts = new TreeMap<>();
        client.values().forEach(instance -> counts.merge(instance.path("status").asString(), 1, Integer::sum));
        return counts.entrySet().stream()
                .map(count -> count.getKey() + "_" + count.getValue() + "_")
                .collect(joining());
    }

    private static List<Instance> someInstances(Random random) {
        return Stream.of("zone", "Zone", "chat")
                .flatMap(service ->
                        Stream.of("1", "2").map(id -> Registration.of(service, id, "a:" + (1 + random.nextInt(2)))))
                .filter(any -> random.nextBoolean())
                .map(registration -> instance(registration, random.nextBoolean()))
                .toList();
    }

    private static Instance instance(Registration registration, boolean drained) {
        return new Instance(TestDetails.of(registration, 0), null, CURSOR, null, drained);
    }
}
