package dev.shardwire.bus.mqtt.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.routing.Topics;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicNamesTest {
    private static final List<String> PIECES = List.of(
            "a",
            "b",
            "/",
            "/",
            "/",
            ".",
            "*",
            ">",
            "%",
            "2E",
            "2F",
            "25",
            "%2B",
            "%62us",
            " ",
            "\u00a0",
            "e",
            "\u0301",
            "\u00e9",
            "\u0338",
            "\t",
            "\uFEFF",
            "\uD83D\uDE80",
            "$",
            "bus",
            "bus/dropped",
            "p2p/request",
            "dropped");
    private static final Limits LONG_NAMES = new Limits(1 << 20, 100, 4096);

    private final Random random = new Random(18);

    @ParameterizedTest
    @CsvSource({
        "a/b, a.b",
        "v1.2/x, v1%2E2.x",
        "/a, %.a",
        "50%/off, 50%.off",
        "a b/é, a b.é",
        "a%2Fb, a/b",
        "bus/attached, %62us.attached",
        "x/dropped, x.dropped"
    })
    void plainTopicsStayReadable(String inMqtt, String onBus) {
        assertThat(TopicNames.toBus(inMqtt)).isEqualTo(onBus);
        assertThat(TopicNames.toMqtt(onBus)).isEqualTo(inMqtt);
    }

    @Test
    void everyTopicBecomesOneThatABusTakesAsItIsAndComesBack() {
        for (int i = 0; i < 20_000; i++) {
            String topic = text(PIECES);
            String onBus = TopicNames.toBus(topic);

            assertThat(Topics.topic(onBus, LONG_NAMES)).isEqualTo(onBus).isNotEqualTo(Topics.REQUEST);
            assertThat(TopicNames.toMqtt(onBus)).isEqualTo(topic);
        }
    }

    @Test
    void noTopicOfABusIsIllegalInMqttOrPassesForTheRouters() {
        List<String> pieces = List.of(
                "a", ".", "/", "+", "#", "%", "%00", "%2F", "%23", "%C3", "$shardwire", "%24shardwire", ".bus.dropped");
        for (int i = 0; i < 20_000; i++) {
            assertThat(TopicNames.toMqtt(text(pieces)))
                    .isNotEmpty()
                    .doesNotContain("+", "#", "\0")
                    .doesNotStartWith(TopicNames.OWN);
        }
    }

    @Test
    void aFilterGetsExactlyTheTopicsThatTheStandardGivesItAndEachOnce() {
        List<String> levels = List.of("a", "", "a.b", "$x", "bus", "dropped", "$shardwire");
        List<String> filterLevels =
                Stream.concat(levels.stream(), Stream.of("+", "+")).toList();
        int matched = 0;
        for (int i = 0; i < 30_000; i++) {
            String text = random.nextInt(20) == 0 ? "#" : path(filterLevels) + (random.nextInt(3) == 0 ? "/#" : "");
            String onBus = random.nextInt(20) == 0 ? Topics.DROPPED : TopicNames.toBus(path(levels));
            String topic = TopicNames.toMqtt(onBus);
            if (text.isEmpty() || onBus.equals("%") || onBus.startsWith("$shardwire.")) {
                continue;
            }
            TopicFilter filter = TopicFilter.parse(text);
            String regex = (text.matches("[+#].*") ? "(?!\\$)" : "")
                    + Pattern.quote(text)
                            .replace("+", "\\E[^/]*\\Q")
                            .replace("/#", "\\E(/.*)?\\Q")
                            .replace("#", "\\E.*\\Q");
            long copies = filter.patterns().stream()
                    .filter(pattern -> Topics.matches(pattern, onBus) && filter.admits(topic))
                    .count();

            assertThat(copies).as("%s for %s", topic, text).isEqualTo(topic.matches(regex) ? 1 : 0);
            assertThat(filter.matches(topic)).isEqualTo(copies == 1);
            matched += (int) copies;
        }
        assertThat(matched).isGreaterThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a#", "#/a", "a/+b", "$share/g", "$share//a", "$share/+/a", "$share/g/"})
    void aForbiddenFilterIsRefused(String filter) {
        assertThatThrownBy(() -> TopicFilter.parse(filter)).isInstanceOf(Refusal.class);
    }

    private String text(List<String> pieces) {
        return pick(pieces, 6).collect(Collectors.joining());
    }

    private String path(List<String> levels) {
        return pick(levels, 3).collect(Collectors.joining("/"));
    }

    private Stream<String> pick(List<String> from, int most) {
        return random.ints(1 + random.nextInt(most), 0, from.size()).mapToObj(from::get);
    }
}
