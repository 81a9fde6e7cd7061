package dev.shardwire.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The recorded cases, and comparing JSON by value. */
public final class Vectors {
    public static final JsonMapper EXACT = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private Vectors() {}

    public static String text(String file) {
        try (InputStream in = Vectors.class.getResourceAsStream("/vectors/" + file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Stream<Named<Frame>> cases(String file) {
        return text(file)
                .lines()
                .map(line -> Frames.trusted(line.getBytes(UTF_8)).single())
                .map(line -> Named.of(line.text("name"), line));
    }

    /** Numbers are compared with all their digits, but 1.0 equals 1. */
    public static void assertSameJson(byte[] actual, byte[] expected) {
        boolean same = EXACT.readTree(actual).equals(Vectors::compare, EXACT.readTree(expected));
        assertThat(same)
                .withFailMessage(() -> "got " + new String(actual, UTF_8) + "\nfor " + new String(expected, UTF_8))
                .isTrue();
    }

    private static int compare(JsonNode a, JsonNode b) {
        return a.isNumber() && b.isNumber() ? a.decimalValue().compareTo(b.decimalValue()) : a.equals(b) ? 0 : 1;
    }
}
