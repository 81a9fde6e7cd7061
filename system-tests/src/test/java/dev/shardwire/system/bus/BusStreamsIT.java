package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static dev.shardwire.system.shared.Setup.MAX_KEYS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Streams, and each sender's share of the records that Redis keeps for repeats. */
@SharedSuite(Setup.TOKEN_MODE)
@Tag("slow")
class BusStreamsIT {
    private static final String KEYS = "shardwire:{bus}:v1:";

    private final long startMicros = System.currentTimeMillis() * 1000;
    private final Suite suite;
    private final Ship ship;

    @AutoClose
    private final TestSocket gateway;

    @AutoClose
    private final TestSocket otherGateway;

    BusStreamsIT(Suite suite) {
        this.suite = suite;
        ship = Ship.with(as("admin", "bus:admin bus:publish bus:subscribe"), "/guild", "/rival");
        gateway = as("gateway", "service").socket("/v1/ws");
        otherGateway = as("gateway", "service").socket("/v1/ws");
    }

    /** These tests need whole shares, and must leave other classes theirs. */
    @BeforeEach
    @AfterEach
    void startANewPeriod() {
        suite.redis().command("DEL", KEYS + "spent:keys", KEYS + "spent:producers", KEYS + "spent:streams");
    }

    @Test
    void aSessionsMessagesArePublishedOnceAndInOrderWhicheverSocketBringsThem() {
        assertThat(answers(gateway, List.of(numbered(1), numbered(1), numbered(3), numbered(4), numbered(2))))
                .containsExactly("ok", "already-published", "out-of-sequence", "out-of-sequence", "ok");
        assertThat(answers(otherGateway, List.of(numbered(2), numbered(3), numbered(4))))
                .containsExactly("already-published", "ok", "ok");

        assertThat(published()).containsExactly("1", "2", "3", "4");
        assertThat(gateway.request(numbered(4)).path("status").asInt()).isEqualTo(409);
    }

    @Test
    void aMessageThatALaterOneHasOrMayHavePassedIsRefused() {
        otherGateway.ok(publish(2, stream("Ann", 2)));
        Map<String, Object> tooOld = plus(stream("Ann", 3), "currentAt", startMicros - 301_000_000);

        assertThat(answers(
                        gateway,
                        List.of(publish(1, stream("Ann", 1)), publish(3, tooOld), publish(4, stream("Bob", 1)))))
                .containsExactly("overtaken", "overtaken", "ok");
        assertThat(published()).containsExactly("2", "4");
    }

    @Test
    void aRefusedPublishLeavesItsStreamAsItWas() {
        Map<String, Object> astray = plus(numbered(1), "bus", ship.path("/nowhere"));

        assertThat(answers(gateway, List.of(astray, numbered(2), numbered(1), astray)))
                .containsExactly("not-found", "out-of-sequence", "ok", "already-published");
        assertThat(published()).containsExactly("1");
    }

    @Test
    void aVerdictDoesNotRestOnAPublishThatIsRefusedLater() {
        answers(gateway, many(450, n -> keyed("Ann", n)));

        assertThat(answers(gateway, List.of(plus(numbered(1), "key", "one too many"), numbered(2), numbered(1))))
                .containsExactly("too-many", "out-of-sequence", "ok");
    }

    @Test
    void producersAndKeysAnswerTheirRepeatsFirstAndAVerdictInterruptsNoProducer() {
        gateway.ok(Map.of("type", "producer", "id", ship.path("")));
        JsonNode first = gateway.ok(plus(numbered(1), "seq", 1)).path("id");
        assertThat(answers(gateway, List.of(plus(numbered(1), "seq", 2), plus(numbered(2), "seq", 3))))
                .containsExactly("already-published", "ok");
        assertThat(gateway.ok(plus(numbered(1), "seq", 1)).path("id")).isEqualTo(first);

        Map<String, Object> keyed = plus(numbered(3), "key", "third");
        assertThat(gateway.ok(keyed).path("id"))
                .isEqualTo(otherGateway.ok(keyed).path("id"));
        assertThat(published()).containsExactly("1", "2", "3");
    }

    @Test
    void aSenderUsesUpOnlyItsOwnShareOfKeys() {
        assertThat(answers(gateway, many(450, n -> keyed("Ann", n)))).containsOnly("ok");

        assertThat(answers(gateway, List.of(keyed("Ann", 451), keyed("Bob", 452), keyed("Ann", 1), numbered(1))))
                .containsExactly("too-many", "ok", "ok", "ok");
        as("Ann", "bus:publish")
                .post("/v1/messages", plus(ship.message("/guild", "chat", 1), "key", "k"))
                .expect(429);
        as("Cy", "bus:publish")
                .post("/v1/messages", plus(ship.message("/guild", "chat", 1), "key", "k"))
                .expect(202);
    }

    @Test
    void aSenderUsesUpOnlyItsOwnShareOfProducers() {
        try (TestSocket greedy = as("Ann", "bus:publish").socket("/v1/ws")) {
            List<String> answers = answers(greedy, many(500, n -> Map.of("type", "producer", "id", n)));
            assertThat(Collections.frequency(answers, "ok")).isEqualTo(450);
            greedy.ok(Map.of("type", "producer", "id", 1));
        }
        gateway.ok(Map.of("type", "producer", "id", "new"));
    }

    @Test
    void aSenderUsesUpOnlyItsOwnShareOfStreamsAndACrowdNoMoreThanTheBound() {
        List<String> ofOne =
                answers(gateway, many(500, n -> publish(n, plus(stream("Ann", 1), "name", ship.path("/" + n)))));
        List<String> ofCrowd = answers(gateway, many(MAX_KEYS, n -> publish(n, stream("player " + n, 1))));

        assertThat(ofOne).containsOnly("ok", "too-many");
        assertThat(Collections.frequency(ofOne, "ok")).isEqualTo(450);
        assertThat(Collections.frequency(ofCrowd, "ok")).isEqualTo(MAX_KEYS - 450);
    }

    @Test
    void aStreamCostsTheSameAtAnyRateAndCountsOnceInEachPeriod() {
        assertThat(answers(gateway, many(5 * MAX_KEYS, this::numbered))).containsOnly("ok");
        assertThat(suite.redis().text("HGET", KEYS + "spent:streams", "by Ann")).isEqualTo("2");

        String countedLongAgo = startMicros + " " + (startMicros / 1000 - 300_000);
        suite.redis().command("SET", KEYS + "stream:Ann" + ship.path(""), countedLongAgo);
        gateway.ok(numbered(5 * MAX_KEYS + 1));
        assertThat(suite.redis().text("HGET", KEYS + "spent:streams", "by Ann")).isEqualTo("3");
    }

    @Test
    void onlyAServiceMayNameAStreamAndItMustBeWhole() {
        try (TestSocket player = as("Ann", "bus:publish").socket("/v1/ws")) {
            assertThat(answers(player, List.of(numbered(1)))).containsExactly("forbidden");
        }
        Map<String, Object> whole = stream("Ann", 1);
        Map.of(
                        "stream.owner", Map.of("name", "n", "stamp", 1, "currentAt", 1),
                        "stream.name", plus(whole, "name", "é".repeat(65)),
                        "stream.stamp", plus(whole, "stamp", 1L << 53),
                        "stream.currentAt", plus(whole, "currentAt", 1.5),
                        "stream.session", plus(whole, "seq", 1),
                        "stream.seq", plus(whole, "session", "tab"))
                .forEach((field, stream) -> assertThat(gateway.request(publish(1, stream))
                                .path("detail")
                                .asString())
                        .contains(field));
        assertThat(published()).isEmpty();
    }

    @Test
    void aGroupMessageStaysWithinItsBusUnlessThePublisherSaysOtherwise() {
        ship.publish("/guild", "p2p.group", "ours");
        ship.publish(plus(ship.message("/guild", "p2p.group", "shared"), "within", ship.path("")));
        ship.publish("", "p2p.group", "realm");

        assertThat(published()).containsExactly("ours", "shared", "realm");
        assertThat(texts(ship.feed("/rival", "").path("messages"), "data")).containsExactly("shared", "realm");
    }

    private Http as(String subject, String scopes) {
        return suite.bus(0).http().token(suite.tokens().mint(subject, scopes));
    }

    private Map<String, Object> stream(String owner, int micros) {
        return Map.of(
                "owner", owner, "name", owner + ship.path(""), "stamp", startMicros + micros, "currentAt", startMicros);
    }

    private Map<String, Object> publish(int data, Map<String, ?> stream) {
        return plus(plus(ship.message("/guild", "chat", data), "type", "publish"), "stream", stream);
    }

    /** Ann's message of this number, which must follow the one before it. */
    private Map<String, Object> numbered(int seq) {
        return publish(seq, plus(plus(plus(stream("Ann", 1), "session", "tab"), "seq", seq), "after", seq - 1));
    }

    private Map<String, Object> keyed(String owner, int n) {
        return plus(publish(n, stream(owner, 1)), "key", "k" + n);
    }

    private List<String> published() {
        return texts(ship.feed("/guild", "").path("messages"), "data");
    }

    private static List<Map<String, Object>> many(int count, IntFunction<Map<String, Object>> frame) {
        return IntStream.rangeClosed(1, count).mapToObj(frame).toList();
    }

    /** Sends the frames in arrays, so that they share batches, and returns "ok" or the code for each. */
    private static List<String> answers(TestSocket socket, List<Map<String, Object>> frames) {
        List<String> answers = new ArrayList<>();
        while (answers.size() < frames.size()) {
            List<Map<String, Object>> array = IntStream.range(
                            answers.size(), Math.min(frames.size(), answers.size() + 1000))
                    .mapToObj(i -> plus(frames.get(i), "ref", "frame " + i))
                    .toList();
            socket.send(TestJson.text(array));
            array.forEach(frame ->
                    answers.add(socket.awaitRef(frame.get("ref")).path("code").asString("ok")));
        }
        return answers;
    }
}
