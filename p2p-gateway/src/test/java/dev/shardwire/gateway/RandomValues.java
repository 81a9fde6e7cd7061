package dev.shardwire.gateway;

import static java.util.stream.Collectors.joining;

import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tools.jackson.core.io.NumberOutput;

/** Seeded JSON text that leans on whatever the codec could get wrong. */
public final class RandomValues {
    private static final List<String> CHARACTERS = List.of(
            "a",
            "Z",
            "1",
            " ",
            "^",
            "~",
            "{",
            "$",
            "\\\"",
            "\\\\",
            "\\n",
            "\\u0000",
            "\\u001e",
            "\u007f",
            "é",
            "霧",
            "🦉",
            "\\ud83e\\udd89",
            "^1",
            "^^",
            "~z");
    private static final List<String> NAMES = List.of("\"$table\"", "\"$bytes\"", "\"$number\"", "\"1\"", "\"\"");
    private static final List<String> ODDITIES = List.of(
            "null",
            "true",
            "false",
            "[]",
            "{}",
            "-0",
            "-0.0",
            "1.10",
            "1E400",
            "1e-400",
            "0.00001",
            "5e-324",
            "9007199254740993",
            "1000000000000000000",
            "0.1234567890123456789012345",
            "\"\\ud800\"",
            "\"inf\"",
            "\"aGk=\"",
            "{\"$number\":\"nan\"}",
            "{\"$table\":[[1,null],[null,2]]}",
            "{\"$table\":[[1,\"a\"]]}");

    private final Random random;

    public RandomValues(long seed) {
        random = new Random(seed);
    }

    /** Any JSON value. */
    public String json(int depth) {
        return switch (random.nextInt(depth == 0 ? 5 : 8)) {
            case 0 -> text();
            case 1 -> number();
            case 2 -> new BigInteger(random.nextInt(100), random).toString();
            case 3, 4 -> pick(ODDITIES);
            case 5 -> several("[", () -> json(depth - 1), "]");
            default -> several("{", () -> (random.nextBoolean() ? pick(NAMES) : text()) + ":\n" + json(depth - 1), "}");
        };
    }

    /** Any Lua value but nil, in the one JSON form that a reader gives it. */
    public String lua(int depth) {
        int size = 1 + random.nextInt(4);
        return switch (random.nextInt(depth == 0 ? 5 : 8)) {
            case 0 -> text();
            case 1 -> number();
            case 2 -> pick(List.of("true", "false", "{}", "{\"$number\":\"-inf\"}", "{\"$number\":\"nan\"}"));
            case 3 -> Integer.toString(random.nextInt());
            case 4 -> bytes();
            case 5 -> IntStream.range(0, size).mapToObj(i -> lua(depth - 1)).collect(joining(",", "[", "]"));
            case 6 ->
                IntStream.range(0, size)
                        .mapToObj(i -> "\"" + i + text().substring(1) + ":" + lua(depth - 1))
                        .collect(joining(",", "{", "}"));
            default ->
                List.of("0.5", "true", "7", "\"k\"", bytes(), "[" + lua(depth - 1) + "]").stream()
                        .skip(size % 3)
                        .map(key -> "[" + key + "," + lua(depth - 1) + "]")
                        .collect(joining(",", "{\"$table\":[", "]}"));
        };
    }

    private String bytes() {
        byte[] bytes = new byte[1 + random.nextInt(40)];
        random.nextBytes(bytes);
        bytes[random.nextInt(bytes.length)] = (byte) 0xFF;
        return "{\"$bytes\":\"" + Base64.getEncoder().encodeToString(bytes) + "\"}";
    }

    private String text() {
        return IntStream.range(0, random.nextInt(12))
                .mapToObj(i -> pick(CHARACTERS))
                .collect(joining("", "\"", "\""));
    }

    private String number() {
        double any = Double.longBitsToDouble(random.nextLong());
        double number = random.nextBoolean() && Double.isFinite(any)
                ? any
                : random.nextInt() / Math.pow(10, random.nextInt(16));
        return NumberOutput.toString(number, true);
    }

    private String several(String open, Supplier<String> member, String close) {
        return IntStream.range(0, random.nextInt(4)).mapToObj(i -> member.get()).collect(joining(", ", open, close));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
