package dev.shardwire.system.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The router takes like neighbours in an array as one run, which no client may be able to tell. */
@SharedSuite(Setup.LOCAL_MODE)
class BusArraysIT {
    /** With the bus, and a number for the row. */
    private static final List<String> HEADS = List.of(
            "'bus':'%s','topic':'t'",
            "'bus':'%s','topic':'t'",
            "'bus':'%s','topic':'u','headers':{'row':'%d'}",
            "'bus':'%s','topic':'t','retain':1",
            "'bus':'%s','topic':'t','key':'k%d'",
            "'bus':'%s','topic':'t.*'",
            "'bus':'%s','topic':'t','colour':%d",
            "'bus':'%1$s','topic':'t','within':'%1$s/none'",
            "'bus':'%s/none','topic':'t'");

    private final Http router;

    private record Heard(List<String> answers, List<String> messages) {}

    BusArraysIT(Suite suite) {
        router = suite.bus(0).http();
    }

    @Test
    void anArrayIsAnsweredAndDeliveredAsItsFramesWouldBeAlone() {
        Heard alone = publishRows((socket, frames) -> frames.forEach(socket::send));
        Heard together = publishRows((socket, frames) -> socket.send(frames.toString()));

        assertThat(together.messages).hasSizeGreaterThan(300).isEqualTo(alone.messages);
        assertThat(together.answers).containsExactlyInAnyOrderElementsOf(alone.answers);
    }

    @Test
    void aRowThatRepeatsSomeNumbersPublishesOnlyTheOthers() {
        String bus = newBus();
        try (TestSocket socket = router.socket("/v1/ws")) {
            socket.ok(Map.of("type", "producer", "id", bus));

            List<String> first = idsOf(socket, bus, 1, 7);
            List<String> again = idsOf(socket, bus, 4, 10);

            assertThat(again.subList(0, 3)).isEqualTo(first.subList(3, 6));
            assertThat(router.get("/v1/messages?bus=" + bus).json().path("messages"))
                    .map(message -> message.path("data").asInt())
                    .containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 9);
        }
    }

    @Test
    void eachOfARowOfTransientMessagesIsAnswered() {
        String bus = newBus();
        try (TestSocket socket = router.socket("/v1/ws")) {
            socket.send(IntStream.range(0, 6)
                    .mapToObj(n -> frame("'ref':%d,'bus':'%s','topic':'t','transient':true,'data':1".formatted(n, bus)))
                    .toList()
                    .toString());

            assertThat(socket.await("ok", 6)).map(ok -> ok.path("ref").asInt()).containsExactly(0, 1, 2, 3, 4, 5);
        }
    }

    private Heard publishRows(BiConsumer<TestSocket, List<String>> sender) {
        String bus = newBus();
        try (TestSocket socket = router.socket("/v1/ws")) {
            socket.ok(Map.of("type", "subscribe", "sub", "s", "bus", bus));
            socket.ok(Map.of("type", "producer", "id", bus));
            sender.accept(socket, rows(bus));
            // A request of another type waits until all before it are answered.
            socket.ok(Map.of("type", "unsubscribe", "sub", "s"));

            Map<String, String> byId = new LinkedHashMap<>();
            List<JsonNode> answers = new ArrayList<>();
            for (JsonNode frame : socket.drain()) {
                switch (frame.path("type").asString()) {
                    case "message" ->
                        byId.put(
                                frame.path("id").asString(),
                                frame.path("topic") + " " + frame.path("headers") + frame.path("data"));
                    case "ok", "error" -> answers.add(frame);
                    default -> {}
                }
            }
            return new Heard(
                    answers.stream()
                            .map(answer -> answer.path("ref") + " "
                                    + byId.get(answer.path("id").asString()) + " "
                                    + answer.path("detail").asString().replace(bus, ""))
                            .toList(),
                    List.copyOf(byId.values()));
        }
    }

    /** Rows of like frames, in which now and then one is out of line. */
    private static List<String> rows(String bus) {
        Random random = new Random(1);
        List<String> frames = new ArrayList<>();
        for (int row = 0; row < 150; row++) {
            String head = HEADS.get(random.nextInt(HEADS.size())).formatted(bus, row);
            boolean hasRefs = random.nextInt(5) > 0;
            boolean isNumbered = random.nextBoolean();
            for (int left = random.nextInt(1, 16); left > 0; left--) {
                int n = frames.size() + 1;
                String ref = mostly(n, random, "'r" + n + "'", "null", "true", "{}");
                String seq = mostly(n, random, "0", "'x'", n + ".0");
                String data =
                        mostly(n, random, "'d" + n + "'", "null", "1,'data':2", "[".repeat(101) + "]".repeat(101));
                frames.add(frame((hasRefs ? "'ref':" + ref + "," : "") + (isNumbered ? "'seq':" + seq + "," : "") + head
                        + ",'data':" + data));
            }
        }
        return frames;
    }

    private static String mostly(int usual, Random random, String... odd) {
        return random.nextInt(20) > 0 ? Integer.toString(usual) : odd[random.nextInt(odd.length)];
    }

    private static List<String> idsOf(TestSocket socket, String bus, int firstSeq, int endSeq) {
        socket.send(IntStream.range(firstSeq, endSeq)
                .mapToObj(n -> frame("'ref':%1$d,'seq':%1$d,'bus':'%2$s','topic':'t','data':%1$d".formatted(n, bus)))
                .toList()
                .toString());
        return Ship.texts(socket.await("ok", endSeq - firstSeq), "id");
    }

    private static String frame(String fields) {
        return ("{'type':'publish'," + fields + "}").replace('\'', '"');
    }

    private String newBus() {
        return Ship.with(router, "/zone").path("/zone");
    }
}
