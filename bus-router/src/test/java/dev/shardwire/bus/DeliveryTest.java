package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.topology.LinkSettings;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveryTest {
    private final Scenario scenario = new Scenario("/A/B");

    private List<String> publish(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> scenario.publish("/A", null, "t", 0))
                .toList();
    }

    @Test
    void slowReaderGetsWhatAFastOneDoesInTheSameOrderWhileBusesMoveAndGo() {
        for (long seed = 0; seed < 200; seed++) {
            RandomForest random = RandomForest.seeded(seed);
            Reader fast = new Reader(random.scenario());
            Reader slow = new Reader(random.scenario()).makeRoomFor(0);
            for (int round = 0; round < 30; round++) {
                if (round % 5 == 0) {
                    String bus = random.path();
                    String pattern = random.pattern();
                    fast.subscribe("s" + round, bus, pattern);
                    slow.subscribe("s" + round, bus, pattern);
                }
                random.scenario().publish(random.path(), null, random.topic(), round % 2);
                if (random.random().nextBoolean()) {
                    random.reshape();
                } else {
                    slow.makeRoomFor(random.random().nextInt(3));
                }
            }
            slow.makeRoomFor(Long.MAX_VALUE);

            Function<Reader, Object> bySubscription =
                    reader -> reader.heard().stream().collect(Collectors.groupingBy(Reader.Heard::sub));
            Function<Reader, Object> order = reader -> reader.what().stream()
                    .filter(what -> !what.equals("bus-gone"))
                    .toList();
            assertThat(bySubscription.apply(slow)).as("seed %d", seed).isEqualTo(bySubscription.apply(fast));
            assertThat(order.apply(slow)).as("seed %d", seed).isEqualTo(order.apply(fast));
        }
    }

    @Test
    void cursorJustBeforeTheOldestEntryMissesNothingAndOneEarlierIsAGap() {
        Reader live = new Reader(scenario).subscribe("s", "/A/B", "t");
        List<String> ids = publish(40);
        scenario.trimAllBut(30);
        Function<Integer, List<String>> after = n -> new Reader(scenario)
                .resume("s", "/A/B", "t", live.heard().get(n).cursor())
                .what();

        assertThat(after.apply(10)).isEqualTo(ids.subList(11, 40));
        assertThat(after.apply(9)).isEqualTo(ids.subList(10, 40));
        assertThat(after.apply(8))
                .startsWith("gap")
                .endsWith(ids.subList(10, 40).toArray(String[]::new))
                .hasSize(31);
    }

    @Test
    void subscriptionThatResumesFromEarlierRepeatsNothingForTheOthers() {
        Reader live = new Reader(scenario).subscribe("s", "/A/B", "t");
        List<String> ids = publish(20);
        Reader reader = new Reader(scenario)
                .makeRoomFor(3)
                .resume("late", "/A/B", "t", live.heard().get(9).cursor());
        reader.resume("early", "/A/B", "t", live.heard().get(0).cursor()).makeRoomFor(Long.MAX_VALUE);

        Map<String, List<String>> heard = reader.heard().stream()
                .collect(Collectors.groupingBy(
                        Reader.Heard::sub, Collectors.mapping(Reader.Heard::what, Collectors.toList())));
        assertThat(heard).isEqualTo(Map.of("late", ids.subList(10, 20), "early", ids.subList(1, 20)));
    }

    @Test
    void gapsOwnCursorResumesWithoutAnotherGap() {
        String before = scenario.dispatcher().state().head().toString();
        scenario.rename("/A", "Z");
        Reader.Heard gap =
                new Reader(scenario).resume("s", "/Z/B", ">", before).heard().get(0);
        String id = scenario.publish("/Z", null, "t", 0);

        assertThat(gap.what()).isEqualTo("gap");
        assertThat(new Reader(scenario).resume("s", "/Z/B", ">", gap.cursor()).what())
                .containsExactly(id);
    }

    @Test
    void readerThatIsBehindWhenItsBusGoesGetsNothingFromANewBusAtThatPath() {
        Reader reader = new Reader(scenario).subscribe("s", "/A/B", "t").makeRoomFor(0);
        String before = scenario.publish("/A/B", null, "t", 0);
        scenario.remove("/A/B");
        scenario.create("/A/B", LinkSettings.UNLIMITED).publish("/A/B", null, "t", 0);
        reader.makeRoomFor(Long.MAX_VALUE);
        scenario.publish("/A/B", null, "t", 0);

        assertThat(reader.what()).containsExactly(before, "bus-gone");
        assertThat(scenario.subscriptions()).isZero();
    }

    @Test
    void readerThatTheLogLeavesBehindIsClosed() {
        Reader reader = new Reader(scenario).subscribe("s", "/A/B", "t").makeRoomFor(1);
        List<String> ids = publish(40);
        scenario.trimAllBut(20);

        assertThat(reader.makeRoomFor(Long.MAX_VALUE).what()).containsExactly(ids.get(0), "slow-consumer");
        assertThat(scenario.subscriptions()).isZero();
    }
}
