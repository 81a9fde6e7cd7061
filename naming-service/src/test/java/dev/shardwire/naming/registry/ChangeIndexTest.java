package dev.shardwire.naming.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChangeIndexTest {
    @Test
    void itAgreesWithASortedMapInWhateverOrderChangesCome() {
        Random random = new Random(1);
        List<Long> revisions =
                new ArrayList<>(LongStream.rangeClosed(1, 2_000).boxed().toList());
        Collections.shuffle(revisions.subList(0, 1_000), random);
        ChangeIndex changes = new ChangeIndex();
        NavigableMap<Long, InstanceId> expected = new TreeMap<>();

        for (long revision : revisions) {
            InstanceId id = new InstanceId("zone", "z" + random.nextInt(12));
            expected.values().remove(id);
            if (random.nextInt(4) == 0) {
                changes.remove(id);
            } else {
                changes.put(id, revision);
                expected.put(revision, id);
            }
            if (random.nextInt(3) == 0) {
                long since = revision - random.nextInt(30);
                assertThat(changes.since(since))
                        .containsExactlyElementsOf(
                                expected.tailMap(since, false).values());
            }
        }
    }
}
