package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.Message;
import dev.shardwire.wire.json.RawJson;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class OutputTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final Terminal terminal = new Terminal(InputStream.nullInputStream(), out, err);
    private final Invocation invocation = new Invocation(new Environment(Map.of()), terminal);

    @Test
    void aTableIsAlignedInAnyScriptAndCannotSteerTheTerminal() {
        new Listing<List<String>>(invocation, List.of("PEER", "REASON"), row -> row)
                .print(List.of(List.of("山田太郎", ""), List.of("Björn", "\033[2J\n\u202E")), "");

        assertThat(out.toString(UTF_8).lines())
                .containsExactly("PEER      REASON", "山田太郎  -", "Björn     \\u001b[2J\\u000a\\u202e");
    }

    @Test
    void anyJsonBecomesOnePrintableLineThatMeansTheSame() {
        Random random = new Random(1);
        int[] points = "a \"\\\n\t\033\177\u009B\u2028\u202Eé😀".codePoints().toArray();
        for (int i = 0; i < 500; i++) {
            int[] chosen =
                    random.ints(6, 0, points.length).map(at -> points[at]).toArray();
            String text = new String(chosen, 0, chosen.length);
            Map<String, List<String>> value = Map.of(text, List.of(text, "b"));
            String pretty = JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(value);

            String line = Printable.text(Printable.data(RawJson.parse(pretty)));

            assertThat(line).matches("[ -~é😀]+");
            assertThat(JsonMapper.shared().readValue(line, Object.class)).isEqualTo(value);
        }
    }

    @Test
    void numbersKeepTheirDigits() {
        assertThat(Printable.json(List.of(1798868104000.125, 2.0, RawJson.parse("[18446744073709551615, 1.10]"))))
                .isEqualTo("[1798868104000.125,2,[18446744073709551615,1.10]]");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void everyPageIsPrintedIntoOneArrayEvenAfterAnEmptyOne(int count) {
        List<String> ids = IntStream.range(0, count).mapToObj(String::valueOf).toList();
        Map<String, Listing.Page<String>> pages = Map.of(
                "", new Listing.Page<>(ids.subList(0, count / 2), "a"),
                "a", new Listing.Page<>(List.of(), "b"),
                "b", new Listing.Page<>(ids.subList(count / 2, count), null));
        invocation.json = true;

        new Listing<String>(invocation, List.of("ID"), List::of).printPages(pages::get, "");

        assertThat(JsonMapper.shared().readValue(out.toByteArray(), Object.class))
                .isEqualTo(ids);
    }

    @Test
    void aClearIsNoRawValueAndIsNotCounted() {
        Follower.Count one = new Follower.Count();
        one.most = 1;
        var printer =
                new SubCommand.Printer(new Follower(terminal, null, one), null, /* json= */ false, /* raw= */ true);

        printer.onMessage(new Message(
                "i", "c", "t", "/a", "/a", 0, null, RawJson.NULL, Map.of(), null, Message.Kind.CLEARED, 0, "slot", 0));
        printer.onMessage(new Message(
                "j", "d", "t", "/a", "/a", 0, null, RawJson.of(1), Map.of(), null, Message.Kind.LOGGED, 0, "slot", 0));

        assertThat(out.toString(UTF_8)).isEqualTo("1\n");
        assertThat(err.toString(UTF_8)).contains("of t on /a were cleared");
    }

    @Test
    void whatASubscriberMissedIsSaidAloudAndNotCounted() {
        Follower.Count two = new Follower.Count();
        two.most = 2;
        var printer =
                new SubCommand.Printer(new Follower(terminal, null, two), null, /* json= */ true, /* raw= */ false);
        var late = new Message(
                "", "", "t", "/a", "/a", 0, null, RawJson.NULL, Map.of(), null, Message.Kind.TRANSIENT, 0, "slot", 7);

        printer.onGap();
        IntStream.range(0, 3).forEach(i -> printer.onMessage(late));

        String message = "{\"kind\":\"transient\",\"topic\":\"t\",\"sender\":\"/a\",\"skipped\":7,\"data\":null}";
        assertThat(out.toString(UTF_8).lines()).containsExactly("{\"kind\":\"gap\"}", message, message);
        assertThat(err.toString(UTF_8)).contains("Gap: messages may have been missed", "Missed 7 transient");
    }
}
