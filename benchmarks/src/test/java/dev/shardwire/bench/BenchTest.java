package dev.shardwire.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Options;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
    @Test
    void aNameChoosesItsBenchmarkOrElseItsFamily() {
        assertThat(chosen("bus-fanout")).containsExactly("bus-fanout");
        assertThat(chosen("bus-pair", "bus-pair-core")).containsExactly("bus-pair-jetstream", "bus-pair-core");
        assertThat(chosen("client-calls")).containsExactly("client-calls", "client-calls-delay");
    }

    @Test
    void aQuickRunLeavesTheSlowOnesOutUnlessTheyAreNamed() {
        assertThat(chosen()).contains("eureka-new");
        assertThat(chosen("--quick"))
                .startsWith("client-fanout")
                .doesNotContain("eureka-new", "naming-rest", "cluster-worlds", "crowd-direct");
        assertThat(chosen("--quick", "eureka")).contains("eureka-new");
    }

    @ParameterizedTest
    @CsvSource({
        "bus-fan, no benchmark bus-fan",
        "--fast, no option --fast",
        "--window, --window needs",
        "--window 0.0, --window needs",
        "--windows 2.5, --windows needs",
        "--set throttle, NAME=VALUE",
        "--ours --peer, --ours or --peer"
    })
    void aMistakeIsNamed(String arguments, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> chosen(arguments.split(" ", -1)))
                .withMessageContaining(message);
    }

    private static List<String> chosen(String... arguments) {
        return Bench.choose(new Options(arguments)).stream()
                .map(Benchmark::name)
                .toList();
    }
}
