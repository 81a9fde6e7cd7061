package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.delivery.Lookback;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The scenario's log gives three entries at a time, so windows must shrink, and a reading soon runs out of reads. */
class LookbackTest {
    private final Scenario scenario = new Scenario("/A/B", "/other");

    @Test
    void pagesOfAnySizeGiveEachMatchingMessageOnceAndNewestFirst() {
        var random = new Random(7);
        List<String> newestFirst = new ArrayList<>();
        for (int entry = 0; entry < 300; entry++) {
            String bus = random.nextInt(4) == 0 ? "/A" : "/other";
            List<String> topics = Stream.generate(() -> random.nextBoolean() ? "wanted" : "noise")
                    .limit(1 + random.nextInt(4))
                    .toList();
            List<String> ids = scenario.publishTogether(bus, topics, RawJson.NULL);
            for (int i = 0; i < ids.size(); i++) {
                if (bus.equals("/A") && topics.get(i).equals("wanted")) {
                    newestFirst.add(0, ids.get(i));
                }
            }
        }

        for (int limit : List.of(1, 2, 7, 1000)) {
            List<String> ids = new ArrayList<>();
            Cursor before = null;
            do {
                int reads = scenario.reads();
                before = read(null, before, ids.size() + limit, ids).next();
                assertThat(scenario.reads() - reads).isLessThanOrEqualTo(32);
            } while (before != null);
            assertThat(ids).as("in pages of %d", limit).isNotEmpty().isEqualTo(newestFirst);
        }
    }

    @Test
    void itEndsWhereTheLogDoesAndTellsWhoeverAskedForMore() {
        Cursor start = scenario.dispatcher().state().head();
        List<String> published = Stream.generate(() -> scenario.publish("/A", "wanted", RawJson.NULL))
                .limit(40)
                .toList();
        scenario.trimAllBut(20);
        List<String> ids = new ArrayList<>();

        Lookback.End end = read(start, null, 1000, ids);

        assertThat(ids).hasSize(20).startsWith(published.get(39)).endsWith(published.get(20));
        assertThat(end.next()).isNull();
        assertThat(end.missed()).isTrue();
        assertThat(read(null, null, 1000, new ArrayList<>()).missed()).isFalse();
    }

    private Lookback.End read(Cursor after, Cursor before, int most, List<String> ids) {
        Lookback.Taker taker = (batch, index) -> ids.size() < most && ids.add(batch.id(index));
        CompletableFuture<Lookback.End> end =
                new Lookback(scenario.dispatcher(), scenario.bus("/A/B"), "wanted", after, before, taker).read();
        scenario.advance(Duration.ZERO);
        assertThat(end).isCompleted();
        return end.join();
    }
}
