package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunTest {
    private static final byte[] HEAD = "{\"type\":\"publish\"}".getBytes(UTF_8);

    @Test
    void itGivesBackItsHeadAndEachValueByteForByte() {
        Run run = runOf("1.10", "{\"a\": \"é\"}", "null");

        assertThat(run.head()).isEqualTo(HEAD);
        assertThat(IntStream.range(0, run.size()).mapToObj(i -> run.trusted(i).toString()))
                .containsExactly("1.10", "{\"a\": \"é\"}", "null");
    }

    @Test
    void eachValueIsCheckedByItself() {
        Run run = runOf(
                "\ufeff [1] ",
                "",
                "{",
                "1,\"admin\":true",
                "[1] [2]",
                "[".repeat(101) + "]".repeat(101),
                "[".repeat(6_000) + "]".repeat(6_000),
                "{\"\\ud83d\":1}",
                "[".repeat(100) + "]".repeat(100));

        assertThat(run.check(Limits.DEFAULT))
                .map(value -> value.defect() == null
                        ? value.data().toString()
                        : value.defect().code())
                .containsExactly(
                        "[1]",
                        "bad-json",
                        "bad-json",
                        "bad-json",
                        "bad-json",
                        "too-deep",
                        "too-deep",
                        "bad-request",
                        "[".repeat(100) + "]".repeat(100));
    }

    @Test
    void noValueBorrowsFromItsNeighbours() {
        List<String> pieces = List.of(
                "1", "-2.5", "true", "\"a\"", "[1]", "{}", "", " ", "\"", "\"a", "[", "[1", "]", "1]", "1 2", " 1",
                "1 ", "tru", "1,", "{\"a\":");
        Random random = new Random(1);
        for (int round = 0; round < 5_000; round++) {
            String[] values =
                    random.ints(4, 0, pieces.size()).mapToObj(pieces::get).toArray(String[]::new);

            assertThat(runOf(values).check(Limits.DEFAULT))
                    .as(Arrays.toString(values))
                    .map(value -> value.defect() == null)
                    .isEqualTo(Stream.of(values)
                            .map(value -> Frames.isValue(value.getBytes(UTF_8), Limits.DEFAULT))
                            .toList());
        }
    }

    @Test
    void bytesThatAreNotUtf8AreNoValue() {
        Run run = new Run(bytesOf(List.of("\"é\"".getBytes(ISO_8859_1))));

        assertThat(run.check(Limits.DEFAULT).get(0).defect().detail()).contains("UTF-8");
    }

    @Test
    void lengthsThatDoNotAddUpAreRefused() {
        byte[] whole = bytesOf(List.of("[1]".getBytes(UTF_8)));
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> new Run(cut)).isInstanceOf(Refusal.class);
        }
        assertThatThrownBy(() -> new Run(Run.lengthOf(-4))).isInstanceOf(Refusal.class);
        assertThatThrownBy(() -> new Run(Run.lengthOf(Integer.MAX_VALUE))).isInstanceOf(Refusal.class);
    }

    @Test
    void itHasAtMostSoManyValues() {
        assertThat(new Run(bytesOf(Collections.nCopies(Run.MAX_SIZE, new byte[0]))).size())
                .isEqualTo(Run.MAX_SIZE);
        assertThatThrownBy(() -> new Run(bytesOf(Collections.nCopies(Run.MAX_SIZE + 1, new byte[0]))))
                .hasMessageContaining("1 to 1024");
    }

    private static Run runOf(String... values) {
        return new Run(
                bytesOf(Stream.of(values).map(value -> value.getBytes(UTF_8)).toList()));
    }

    private static byte[] bytesOf(List<byte[]> values) {
        return Run.body(Stream.concat(Stream.of(HEAD), values.stream()).toList());
    }
}
