package dev.shardwire.gateway.message.ace;

import static dev.shardwire.gateway.Vectors.assertSameJson;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.RandomValues;
import dev.shardwire.gateway.Vectors;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AceSerializerTest {
    private final AceSerializer ace = new AceSerializer(1 << 20, 100);

    static Stream<Named<Frame>> values() {
        return Vectors.cases("ace-values.jsonl");
    }

    static Stream<Named<Frame>> texts() {
        return Vectors.cases("ace-decode.jsonl");
    }

    @ParameterizedTest
    @MethodSource("values")
    void writesAndReadsWhatTheOriginalWrites(Frame vector) {
        byte[] serialized = vector.get("serialized", byte[].class, null);
        byte[] value = vector.raw("value").bytes();
        assertThat(new String(serialize(value), ISO_8859_1)).isEqualTo(new String(serialized, ISO_8859_1));
        assertSameLua(deserialize(serialized), value);
    }

    @ParameterizedTest
    @MethodSource("texts")
    void acceptsAndRejectsWhatTheOriginalDoes(Frame vector) {
        byte[] serialized = vector.get("serialized", byte[].class, null);
        if (vector.get("ok", Boolean.class, false)) {
            assertSameLua(deserialize(serialized), vector.raw("value").bytes());
        } else {
            assertThatThrownBy(() -> deserialize(serialized)).hasMessageStartingWith("malformed");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                       | ^1^T^tjson-array{}^^
            [1,null,3]               | ^1^T^N1^N1^N3^N3^tjson-array{"2":null}^^
            {"id":9007199254740993}  | ^1^T^Sid^F4503599627370496^f1^tjson-object{"id":9007199254740993}^^
            [{"$bytes":"aGk="}]      | ^1^T^N1^Shi^tjson-array{"1":{"$bytes":"aGk="}}^^
            """)
    void whatLuaCannotSayFollowsTheTableAsANote(String json, String serialized) {
        assertThat(write(json)).isEqualTo(serialized);
        assertThat(read(serialized)).isEqualTo(json);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ^1^T^Sa^N1^tjson-object{"a":2},"sender":"x"}^^ | {"a":1}
            ^1^T^Sa^N1^tjson-object{"a":^^                 | {"a":1}
            ^1^T^Sa^N1^tjson-object{"a":[~J2~M]}^^         | {"a":[ 2 ]}
            ^1^T^S!^N1^S~a^N2^t^^                          | {"!":2}
            ^1^T^N1^Sa^N1.0^Sb^F1^f1^Sc^t^^                | ["b","c"]
            ^1^T^N0^Sa^N-0^Sb^t^^                          | {"$table":[[0,"b"]]}
            ^1^T^T^t^N1^T^t^N2^t^^                         | {"$table":[[{},1],[{},2]]}
            """)
    void oddTablesAndNotesStillGiveOneCleanValue(String serialized, String json) {
        assertThat(read(serialized)).isEqualTo(json);
    }

    @Test
    void copyingANumberGivesWhatFormattingItWould() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20))
                    .toPlainString();
            Bytes formatted = new Bytes(32);
            LuaNumbers.write(Double.parseDouble(text), formatted);
            assertThat(write(text)).isEqualTo("^1" + new String(formatted.cut(0), UTF_8) + "^^");
        }
    }

    @Test
    void depthAndSizeAreRefusedOnePastTheLimit() {
        for (int depth : new int[] {99, 100}) {
            String json = "[".repeat(depth) + "1" + "]".repeat(depth);
            assertThat(read(write(json))).isEqualTo(json);
        }
        assertThatThrownBy(() -> write("[".repeat(101) + "]".repeat(101))).hasMessageStartingWith("too-deep");
        assertThatThrownBy(() -> read("^1" + "^T^N1".repeat(101))).hasMessageStartingWith("too-deep");
        assertThatThrownBy(() -> read("^1" + "^T".repeat(500_000))).hasMessageStartingWith("too-deep");

        for (int size : new int[] {(1 << 20) - 1, 1 << 20}) {
            String json = '"' + "x".repeat(size - 6) + '"';
            assertThat(write(json)).hasSize(size);
            assertThat(read(write(json))).isEqualTo(json);
        }
        assertThatThrownBy(() -> write('"' + "x".repeat((1 << 20) - 5) + '"')).hasMessageStartingWith("too-large");
        assertThatThrownBy(() -> read("^1^S" + "x".repeat((1 << 20) - 5) + "^^"))
                .hasMessageStartingWith("too-large");
    }

    @Test
    void damagedTextGivesValidJsonOfBoundedSizeOrANamedRefusal() {
        Random random = new Random(2);
        RandomValues values = new RandomValues(2);
        byte[] alphabet = "^^^~TtSNFfBbZ1209.-e\"\\{} \n\u00ff\u00c3".getBytes(ISO_8859_1);
        int accepted = 0;
        for (int i = 0; i < 2_000; i++) {
            byte[] valid = serialize(("[" + (i % 2 == 0 ? values.json(3) : values.lua(2)) + "]").getBytes(UTF_8));
            for (int round = 0; round < 15; round++) {
                byte[] text = valid.clone();
                for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
                    text[random.nextInt(text.length)] = alphabet[random.nextInt(alphabet.length)];
                }
                byte[] json;
                try {
                    json = deserialize(text);
                } catch (Refusal refusal) {
                    assertThat(refusal.code()).isEqualTo("malformed");
                    continue;
                }
                assertThat(RawJson.parse(new String(json, UTF_8)).bytes()).isEqualTo(json);
                assertThat(json.length).isLessThan(8 * text.length);
                accepted++;
            }
        }
        assertThat(accepted).isBetween(3_000, 27_000);
    }

    @Test
    void aLuaReaderThatSkipsTheNotesSeesTheNearestValue() {
        String withoutNotes =
                write("{\"a\":null,\"b\":[],\"c\":[9007199254740993]}").replaceAll("json-[^^]*", "");
        assertSameJson(read(withoutNotes).getBytes(UTF_8), "{\"b\":{},\"c\":[9007199254740992]}".getBytes(UTF_8));
    }

    private byte[] serialize(byte[] json) {
        return new AceWriter(ace, json.length).single(json);
    }

    private byte[] deserialize(byte[] serialized) {
        return new AceReader(ace, serialized).single();
    }

    private String write(String json) {
        return new String(serialize(json.getBytes(UTF_8)), UTF_8);
    }

    private String read(String serialized) {
        return new String(deserialize(serialized.getBytes(UTF_8)), UTF_8);
    }

    private static void assertSameLua(byte[] actual, byte[] expected) {
        JsonNode read = JsonMapper.shared().readTree(actual);
        assertThat(read.equals(AceSerializerTest::compare, JsonMapper.shared().readTree(expected)))
                .withFailMessage(() -> "got " + read + " for " + new String(expected, UTF_8))
                .isTrue();
    }

    private static int compare(JsonNode a, JsonNode b) {
        return a.isNumber() && b.isNumber() ? Double.compare(a.doubleValue(), b.doubleValue()) : a.equals(b) ? 0 : 1;
    }
}
