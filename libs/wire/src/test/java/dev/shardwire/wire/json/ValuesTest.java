package dev.shardwire.wire.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    @Test
    void aRecordCanKeepPartOfAValueAsItWasSent() {
        record FromPlayer(String sender, RawJson data) {}
        assertThat(RawJson.parse("{\"sender\":\"Ann\",\"data\":{\"price\":1.10}}")
                        .as(FromPlayer.class))
                .isEqualTo(new FromPlayer("Ann", RawJson.parse("{\"price\":1.10}")));
    }

    private static final byte[] BYTES = {1, -1};

    record Player(double hp) {}

    static Stream<Arguments> numbersThatJsonLacks() {
        return Stream.of(
                arguments(Double.NaN, "'data' is NaN"),
                arguments(Map.of("party", List.of(new Player(1), new Player(Double.NaN))), "'data/party/1/hp' is NaN"),
                arguments(List.of(Float.NEGATIVE_INFINITY), "'data/0' is -Infinity"),
                arguments(new double[] {1, Double.POSITIVE_INFINITY}, "'data/1' is Infinity"),
                arguments(new float[] {1, Float.NaN}, "'data/1' is NaN"),
                arguments(OptionalDouble.of(Double.NaN), "'data' is NaN"),
                arguments(Json.MAPPER.createObjectNode().put("hp", Double.NaN), "'data/hp' is NaN"));
    }

    @ParameterizedTest
    @MethodSource("numbersThatJsonLacks")
    void aNumberThatJsonLacksIsRefusedByItsPlace(Object value, String cause) {
        assertThatThrownBy(() -> RawJson.of(value))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith("bad-json: " + cause);
    }

    @Test
    void otherNumbersAndTheWordNaNAreWrittenAsTheyAre() {
        assertThat(RawJson.of(List.of(new double[] {1.5, -2}, 0.1f, "NaN"))).hasToString("[[1.5,-2.0],0.1,\"NaN\"]");
    }

    @Test
    void bytesAreWrittenWithTheirTag() {
        assertThat(RawJson.of(Map.of("key", BYTES))).hasToString("{\"key\":{\"$bytes\":\"Af8=\"}}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"$bytes\":\"Af8=\"}", "\"Af8=\"", "[1,-1]"})
    void bytesAreReadWithOrWithoutIt(String json) {
        assertThat(RawJson.parse("[" + json + "," + json + "]").as(byte[][].class))
                .isDeepEqualTo(new byte[][] {BYTES, BYTES});
    }
}
