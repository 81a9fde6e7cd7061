package dev.shardwire.bench.load;

import static dev.shardwire.bench.load.Payloads.BLANK_STAMP;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes up the JSON that a game would send. */
final class Documents {
    private static final List<String> NAMES =
            List.of("Éowyn", "Brandt", "Oriel", "Søren", "Maerith", "Tobb", "Ysolde", "Кира", "Hakon", "Wren", "美咲");
    private static final List<String> PLACES =
            List.of("ashfen", "highmoor", "saltgate", "duskwood", "emberdeep", "northwatch", "glasslake", "thornvale");
    private static final List<String> WORDS = List.of(
            "the", "a", "of", "and", "with", "old", "scar", "road", "blade", "oath", "winter", "harbour", "silver",
            "keeps", "wanders", "quiet", "guild", "storm", "letter", "debt", "ranger", "lantern", "never", "north",
            "carries", "broken", "crown", "river", "smiles", "ash", "sworn", "tavern");

    private final Random random;

    Documents(Random random) {
        this.random = random;
    }

    String event(int sizeBytes) {
        String fields = switch (random.nextInt(4)) {
            case 0 ->
                "\"kind\":\"move\",\"at\":[" + several(3, this::coordinate) + "],\"running\":" + random.nextBoolean();
            case 1 ->
                "\"kind\":\"hit\",\"target\":" + random.nextInt(100_000) + ",\"damage\":" + random.nextInt(900)
                        + ",\"critical\":" + random.nextBoolean();
            case 2 ->
                "\"kind\":\"loot\",\"item\":{\"id\":" + random.nextInt(50_000) + ",\"count\":" + random.nextInt(20)
                        + "},\"from\":null";
            default -> "\"kind\":\"say\",\"name\":\"" + pick(NAMES) + "\",\"zone\":\"" + pick(PLACES) + "\"";
        };
        return padded("{\"n\":\"" + BLANK_STAMP + "\",\"entity\":" + random.nextInt(100_000) + "," + fields, sizeBytes);
    }

    String profile(int sizeBytes) {
        String fields = "{\"n\":\"" + BLANK_STAMP + "\",\"name\":\"" + pick(NAMES) + "\",\"title\":\"" + prose(24)
                + "\",\"level\":" + random.nextInt(80) + ",\"inCharacter\":" + random.nextBoolean()
                + ",\"home\":{\"zone\":\"" + pick(PLACES) + "\",\"at\":[" + several(3, this::coordinate) + "]}"
                + ",\"traits\":[" + several(5 + random.nextInt(3), this::trait) + "]"
                + ",\"gear\":[" + several(6 + random.nextInt(3), this::item) + "]"
                + ",\"friends\":[" + several(4, () -> '"' + pick(NAMES) + "-" + pick(PLACES) + '"') + "]"
                + ",\"about\":\"" + prose(180) + ".\\n\\\"" + prose(60) + "\\\"\"";
        return padded(fields, sizeBytes);
    }

    String registration() {
        return "{\"metadata\":{\"change\":\"" + BLANK_STAMP + "\",\"map\":\"" + pick(PLACES) + "\",\"players\":\""
                + random.nextInt(200) + "\",\"region\":\"" + pick(List.of("eu-west", "us-east", "ap-south"))
                + "\",\"version\":\"1." + random.nextInt(30) + "." + random.nextInt(10) + "\"},\"addresses\":[\"10."
                + random.nextInt(256) + "." + random.nextInt(256) + "." + random.nextInt(256) + ":"
                + (7000 + random.nextInt(1000)) + "\"]}";
    }

    private String trait() {
        return "{\"left\":\"" + pick(WORDS) + "\",\"right\":\"" + pick(WORDS) + "\",\"value\":" + random.nextInt(20)
                + "}";
    }

    private String item() {
        return "{\"id\":" + random.nextInt(50_000) + ",\"name\":\"" + prose(10 + random.nextInt(14)) + "\",\"weight\":"
                + random.nextInt(40) + "." + (1 + random.nextInt(9)) + ",\"bound\":" + random.nextBoolean() + "}";
    }

    /** Never with a final zero, which a reader would be free to drop. */
    private String coordinate() {
        return (random.nextInt(1999) - 999) + "." + random.nextInt(10) + (1 + random.nextInt(9));
    }

    private String padded(String openObject, int sizeBytes) {
        String head = openObject + ",\"note\":\"";
        return head + prose(sizeBytes - Bytes.of(head).length - 2) + "\"}";
    }

    private String prose(int length) {
        var text = new StringBuilder();
        while (text.length() < length) {
            text.append(pick(WORDS)).append(' ');
        }
        return text.substring(0, length);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String several(int count, Supplier<String> value) {
        return Stream.generate(value).limit(count).collect(joining(","));
    }
}
