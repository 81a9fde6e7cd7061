package dev.shardwire.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PayloadTest {
    private final Payload payload = new Payload();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"id": 9007199254740993, "x": 1.10} | {"id": 9007199254740993, "x": 1.10}
            null                                | null
            Well met, Björn                     | "Well met, Björn"
            007                                 | "007"
            1 2                                 | "1 2"
            """)
    void jsonStaysAsItIsAndOtherTextBecomesAString(String typed, String sent) {
        assertThat(payload.data(reading(("\uFEFF" + typed + "\r\n").getBytes(UTF_8))))
                .hasToString(sent);
        payload.argument = typed;
        assertThat(payload.data(reading(new byte[0]))).hasToString(sent);
    }

    @Test
    void textMayLookLikeJson() {
        payload.asText = true;

        assertThat(payload.data(reading("[INFO] up\n".getBytes(UTF_8)))).hasToString("\"[INFO] up\"");
    }

    @Test
    void otherEncodingsTravelOnlyAsBytes() {
        byte[] latin = "é\n".getBytes(ISO_8859_1);

        assertThatThrownBy(() -> payload.data(reading(latin))).hasMessageContaining("--bytes");
        payload.asBytes = true;
        assertThat(payload.data(reading(latin)).as(byte[].class)).isEqualTo(latin);
    }

    @Test
    void linesStopAtTheFirstBadOneAndNameIt() {
        List<String> sent = new ArrayList<>();
        Terminal terminal = reading("1\r\n\r\n\ntwo\n{3\n4".getBytes(UTF_8));

        assertThatThrownBy(() -> payload.forEachLine(terminal, data -> sent.add(data.toString())))
                .hasMessageStartingWith("Stopped at line 5. Not valid JSON");
        assertThat(sent).containsExactly("1", "\"two\"");
    }

    @Test
    void aHeaderEndsItsNameAtTheFirstMark() {
        payload.typedHeaders = List.of("url=http://a?b=c", "Trace: x=1");

        assertThat(payload.headers()).isEqualTo(Map.of("url", "http://a?b=c", "Trace", "x=1"));
    }

    private static Terminal reading(byte[] input) {
        OutputStream nowhere = OutputStream.nullOutputStream();
        return new Terminal(new ByteArrayInputStream(input), nowhere, nowhere);
    }
}
