package dev.shardwire.naming.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DetailsTest {
    private static final int[] CHARACTERS = IntStream.concat(
                    IntStream.range(0, 0x100), "€\u2028😀\"\"\\\\".codePoints())
            .toArray();

    private final Random random = new Random(1);

    record Stored(
            String service,
            String id,
            List<String> addresses,
            SortedMap<String, String> metadata,
            Status status,
            int ttlSeconds) {}

    /** Otherwise the first renewal of an entry that an earlier release stored would count as a change. */
    @Test
    void theJsonIsByteForByteWhatDataBindingWrites() {
        for (int i = 0; i < 5_000; i++) {
            InstanceId id = new InstanceId(text(), text());
            List<String> addresses = texts().toList();
            SortedMap<String, String> metadata = new TreeMap<>();
            texts().forEach(key -> metadata.put(key, text()));
            Status status = random.nextBoolean() ? Status.UP : Status.DRAINING;

            assertThat(Details.of(id, addresses, metadata, status, i, false).json())
                    .isEqualTo(Json.bytes(new Stored(id.service(), id.id(), addresses, metadata, status, i)));
        }
    }

    private Stream<String> texts() {
        return Stream.generate(this::text).limit(random.nextInt(4));
    }

    private String text() {
        int[] chosen = random.ints(random.nextInt(8), 0, CHARACTERS.length)
                .map(index -> CHARACTERS[index])
                .toArray();
        return new String(chosen, 0, chosen.length);
    }
}
