package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FramesTest {
    enum Mood {
        CALM,
        WILD
    }

    record Part(String name) {}

    record Sample(RawJson data, Integer count, Mood mood, List<Part> parts, Map<String, String> tags, Epoch epoch) {}

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.10",
                "-0",
                "1e999",
                "123456789012345678901234567890",
                "null",
                "true",
                "\"\\u00e9 é 🦉\"",
                "[ ]",
                "{ \"a\" : 1,\r\n\"a\": [2.0] }"
            })
    void dataKeepsItsBytes(String data) {
        for (String text : List.of(
                "{\"data\":%s}",
                "\ufeff {\"type\":\"x\", \"data\" : %s , \"ref\":1}\r\n", "[{},{\"ref\":1,\"data\":%s,\"count\":1}]")) {
            List<Frame> frames = Frames.fromSocket(text.formatted(data).getBytes(UTF_8), Limits.DEFAULT)
                    .list();
            Frame frame = frames.get(frames.size() - 1);
            assertThat(frame.raw("data")).hasToString(data);
            assertThat(frame.as(Sample.class).data()).hasToString(data);
            assertThat(frame.read(Sample.class).data()).hasToString(data);
        }
        assertThat(RawJson.parse(" " + data + " ")).hasToString(data);
        assertThat(Json.frame("x", Map.of("data", RawJson.parse(data))))
                .asString(UTF_8)
                .isEqualTo("{\"type\":\"x\",\"data\":" + data + "}");
    }

    @Test
    void harmlessSpellingsGiveTheSameValue() {
        assertThat(body("{\"count\":600.0}").count()).isEqualTo(600);
        assertThat(Frames.trusted("{\"n\":6e2}".getBytes(UTF_8)).single().integer("n", 0))
                .isEqualTo(600);
        assertThat(body("{\"count\":\"30\",\"mood\":\"wIld\",\"tags\":{\"port\":80},\"epoch\":\"e\",\"parts\":null}"))
                .isEqualTo(new Sample(null, 30, Mood.WILD, null, Map.of("port", "80"), new Epoch("e")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"cuont":1}                  | unknown-field | 'cuont'. Use only: count, data, epoch, mood, parts, tags.
            {"type":"x"}                 | unknown-field | 'type'
            {"parts":[{"nmae":"a"}]}     | unknown-field | 'parts[0].nmae'
            {"count":1.5}                | bad-request   | 'count' must be a whole number
            {"count":99999999999}        | bad-request   | 'count' is out of range
            {"count":1e30}               | bad-request   | 'count' is out of range
            {"mood":"sad"}               | bad-request   | 'mood' must be one of "CALM", "WILD"
            {"mood":1}                   | bad-request   | 'mood' must be one of
            {"parts":"a"}                | bad-request   | 'parts' must be an array
            {"parts":[null]}             | bad-request   | must not be null
            {"tags":{"a":{}}}            | bad-request   | 'tags.a' must be a string
            {"count":1,"count":2}        | bad-request   | 'count' is given twice
            [{}]                         | bad-request   | not an array
            7                            | bad-request   | Expected a JSON object
            {"count":1,}                 | bad-json      | line 1, column 12
            {'count':1}                  | bad-json      | double-quote
            {"data":[1                   | bad-json      | end-of-input
            {}{}                         | bad-json      | More text follows
            ` `                          | bad-json      | empty
            """)
    void aRefusalNamesItsCause(String text, String code, String detail) {
        assertThatThrownBy(() -> body(text)).hasMessageStartingWith(code + ":").hasMessageContaining(detail);
    }

    @Test
    void otherEncodingsAreNamed() {
        for (var charset : List.of(UTF_16, UTF_16LE, ISO_8859_1)) {
            String text = charset.equals(ISO_8859_1) ? "{\"data\":\"é\"}" : "{\"data\":1}";
            assertThatThrownBy(() -> Frames.fromBody(text.getBytes(charset), Limits.DEFAULT))
                    .hasMessageContaining("not UTF-8");
        }
    }

    @Test
    void utf8IsCheckedAtEveryOffset() {
        for (int padding = 0; padding < 300; padding++) {
            byte[] text = ("{\"data\":\"" + "x".repeat(padding) + "🦉\"}").getBytes(UTF_8);
            assertThat(Frames.fromBody(text, Limits.DEFAULT).single().text("data"))
                    .endsWith("🦉");
            // An overlong form, which the parser alone would let through.
            text[text.length - 5] = (byte) 0x80;
            assertThatThrownBy(() -> Frames.fromBody(text, Limits.DEFAULT)).hasMessageContaining("not UTF-8");
        }
    }

    @Test
    void objectsOfAnArrayThatLookAlikeKeepTheirOwnValues() {
        String text = """
                [{"a":"x","b":"y"},{"a":"x","b":"y\\"z"},{"b":"x","a":1},{"b":"x","a":12},{"b":"x","b":"x"},{"b":""}]""";
        List<Frame> frames =
                Frames.fromSocket(text.getBytes(UTF_8), Limits.DEFAULT).list();
        assertThat(frames)
                .extracting(frame -> frame.text("a") + " " + frame.raw("b"))
                .containsExactly("x \"y\"", "x \"y\\\"z\"", "1 \"x\"", "12 \"x\"", "null \"x\"", "null \"\"");
        assertThat(frames.get(4).defect()).hasMessageContaining("given twice");
    }

    @Test
    void anObjectReadsTheSameInAnyArrayAsAlone() {
        List<String> names = List.of("type", "ref", "a", "ab", "a\"", "é", "");
        List<String> spellings = List.of("type", "ref", "a", "\\u0061", "ab", "a\\\"", "é", "\\u00e9", "");
        List<String> colons = List.of(":", ":", " : ", ":\n");
        List<String> values =
                List.of("\"x\"", "\"x\\\"\"", "\"\"", "1", "12", "1.5", "null", "true", "[]", "{\"a\":\"x\"}");
        Random random = new Random(1);
        List<String> fields = new ArrayList<>();
        List<String> objects = new ArrayList<>();
        while (objects.size() < 3_000) {
            // Each differs from the one before in at most one place.
            int at = random.nextInt(fields.size() + 1);
            if (at < fields.size() && random.nextInt(3) > 0) {
                fields.remove(at);
            }
            if (fields.size() < 5 && random.nextBoolean()) {
                fields.add(
                        at,
                        "\"%s\"%s%s"
                                .formatted(
                                        spellings.get(random.nextInt(spellings.size())),
                                        colons.get(random.nextInt(colons.size())),
                                        values.get(random.nextInt(values.size()))));
            }
            objects.add("{" + String.join(random.nextInt(4) == 0 ? " , " : ",", fields) + "}");
        }

        List<Frame> together =
                Frames.trusted(objects.toString().getBytes(UTF_8)).list();

        for (int i = 0; i < objects.size(); i++) {
            Frame alone = Frames.trusted(objects.get(i).getBytes(UTF_8)).single();
            assertThat(readings(together.get(i), names)).as(objects.get(i)).isEqualTo(readings(alone, names));
        }
    }

    @Test
    void keysOfPayloadsAreNotKept() {
        byte[] text = ("{\"" + "k".repeat(1_000_000) + "\":1}").getBytes(UTF_8);
        Supplier<String> key = () ->
                new RawJson(text).as(JsonNode.class).propertyNames().iterator().next();
        // A key that was kept comes back as the very same string.
        assertThat(key.get()).isNotSameAs(key.get());
    }

    @Test
    void aValuePastTheNestingLimitSpoilsOnlyItsOwnFrame() {
        String text = "[{\"data\":%s},{\"data\":%s,\"ref\":2}]".formatted(nested(100), nested(101));
        List<Frame> frames =
                Frames.fromSocket(text.getBytes(UTF_8), Limits.DEFAULT).list();
        assertThat(frames.get(0).defect()).isNull();
        assertThat(frames.get(1).defect()).hasMessageStartingWith("too-deep: 'data'");
        assertThat(frames.get(1).integer("ref", 0)).isEqualTo(2);
        assertThatThrownBy(() -> body("{\"data\":" + nested(400_000) + "}")).hasMessageStartingWith("too-deep");
    }

    @Test
    void mutatedTextGivesAValueOrARefusal() {
        byte[] clean =
                "{\"data\":{\"a\":[1,\"é\"]},\"count\":12,\"mood\":\"calm\",\"parts\":[{\"name\":\"x\"}],\"tags\":{\"a\":\"b\"}}"
                        .getBytes(UTF_8);
        Random random = new Random(1);
        int accepted = 0;
        for (int round = 0; round < 5_000; round++) {
            byte[] text = clean.clone();
            text[random.nextInt(text.length)] =
                    random.nextBoolean() ? clean[random.nextInt(clean.length)] : (byte) random.nextInt();
            try {
                Frames.fromBody(text, Limits.DEFAULT).single().as(Sample.class);
                accepted++;
            } catch (Refusal refusal) {
                assertThat(refusal.status()).isEqualTo(400);
            }
        }
        assertThat(accepted).isBetween(100, 2_500);
    }

    private static List<String> readings(Frame frame, List<String> names) {
        List<Supplier<Object>> calls = new ArrayList<>(List.of(frame::toString, frame::defect, frame::type));
        for (String name : names) {
            calls.add(() -> frame.raw(name));
            calls.add(() -> frame.text(name));
            calls.add(() -> {
                frame.allowOnly(List.of(name));
                return "allowed";
            });
        }
        List<String> readings = new ArrayList<>();
        for (Supplier<Object> call : calls) {
            try {
                readings.add(String.valueOf(call.get()));
            } catch (Refusal refusal) {
                readings.add(refusal.getMessage());
            }
        }
        return readings;
    }

    @Test
    void framesThatAreBoundTogetherKeepTheirOwnValuesAndLoseTheirEnvelopes() {
        List<Frame> frames =
                Frames.fromSocket("""
                        [{"type":"a","ref":1,"data":1.10}, {"type":"a"}, {"count":2,"ref":3,"data":[ 3 ]}]""".getBytes(UTF_8), Limits.DEFAULT).list();

        assertThat(Frame.allAs(frames, Sample.class))
                .isEqualTo(frames.stream().map(frame -> frame.as(Sample.class)).toList())
                .map(sample -> sample.count() + " " + sample.data())
                .containsExactly("null 1.10", "null null", "2 [ 3 ]");
    }

    private static Sample body(String text) {
        return Frames.fromBody(text.getBytes(UTF_8), Limits.DEFAULT).single().as(Sample.class);
    }

    private static String nested(int depth) {
        return "[".repeat(depth) + "]".repeat(depth);
    }
}
