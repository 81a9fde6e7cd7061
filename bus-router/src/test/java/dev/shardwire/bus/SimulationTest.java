package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.bus.commit.Dropped;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.LinkSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private final Scenario scenario =
            new Scenario().create("/A", 2000).create("/A/B", 1000).create("/A/E", 500);
    private final Reader reader = new Reader(scenario)
            .subscribe("A", "/A", ">")
            .subscribe("B", "/A/B", ">")
            .subscribe("E", "/A/E", ">");

    private List<String> arrivalsOf(String id) {
        return reader.heard().stream()
                .filter(heard -> heard.what().equals(id))
                .map(heard -> heard.sub() + " " + heard.atMillis())
                .toList();
    }

    @Test
    void eachBusCarriesOneMessageAtATimeInOrderOfArrival() {
        String first = scenario.publish("/A/B", null, "t", 1000);
        scenario.advance(Duration.ofMillis(900));
        String second = scenario.publish("/A/E", null, "t", 100);
        String alert = scenario.publish("/A/B", null, "t", 0);
        scenario.advance(Duration.ofSeconds(5));

        assertThat(arrivalsOf(first)).containsExactly("B 1000", "A 1500", "E 3500");
        assertThat(arrivalsOf(second)).containsExactly("E 1100", "A 1550", "B 1650");
        assertThat(arrivalsOf(alert)).containsExactlyInAnyOrder("A 900", "B 900", "E 900");
    }

    @Test
    void timeWithoutARouterDelaysNoLaterStep() {
        String id = scenario.publish("/A/B", null, "t", 1000);
        scenario.standStill(Duration.ofSeconds(2));
        scenario.advance(Duration.ofSeconds(5));

        assertThat(arrivalsOf(id)).containsExactly("B 2000", "A 2000", "E 3500");
    }

    @Test
    void busTakesMessagesUpToTenMinutesOfBacklog() {
        scenario.publish("/A/B", "/A/B", "t", 600_001);
        assertThatThrownBy(() -> scenario.publish("/A/B", "/A/B", "t", 1)).hasMessageStartingWith("bus-congested");

        scenario.advance(Duration.ofMillis(1));
        String id = scenario.publish("/A/B", "/A/B", "t", 1);
        scenario.advance(Duration.ofMinutes(11));
        assertThat(arrivalsOf(id)).containsExactly("B 600002");
    }

    @Test
    void absurdSizeIsRefusedRatherThanBlockingTheBus() {
        assertThatThrownBy(() -> scenario.publish("/A/B", null, "t", 1e300)).hasMessageContaining("more than a day");
        assertThat(scenario.dispatcher().state().traffic().size()).isZero();
    }

    @Test
    void burstLargerThanOneEntryArrivesWholeAndInOrder() {
        IntStream.range(0, 300)
                .forEach(n -> scenario.create("/A/B/a-bus-with-a-long-name-" + n, LinkSettings.UNLIMITED));
        List<String> ids = IntStream.range(0, 40)
                .mapToObj(n -> scenario.publish("/A/B", null, "t", 1))
                .collect(Collectors.toCollection(ArrayList::new));
        scenario.standStill(Duration.ofSeconds(1));
        ids.add(scenario.publish("/A/B", null, "t", 1));
        scenario.advance(Duration.ofSeconds(1));

        assertThat(reader.heard().stream()
                        .filter(heard -> heard.sub().equals("E"))
                        .map(Reader.Heard::what))
                .isEqualTo(ids);
    }

    @Test
    void whileBusesAreReshapedEachOneIsReachedOnceOrLiesBehindAnAnnouncedDrop() {
        int drops = 0;
        for (long seed = 0; seed < 200; seed++) {
            RandomForest random = RandomForest.seeded(seed, 100, 1000, LinkSettings.UNLIMITED);
            Scenario world = random.scenario();
            Reader everywhere = new Reader(world);
            Scenario.all(world.forest()).forEach(bus -> everywhere.subscribe(bus.id(), bus.id(), ">"));
            Map<String, Route> routes = new HashMap<>();
            for (int round = 0; round < 10; round++) {
                Bus sender = world.bus(random.path());
                routes.put(world.publish(sender.id(), null, "t", 100), Route.of(sender, sender.root()));
                random.reshape();
                world.advance(Duration.ofMillis(random.random().nextInt(500)));
            }
            world.advance(Duration.ofMinutes(5));

            for (Map.Entry<String, Route> published : routes.entrySet()) {
                String id = published.getKey();
                assertThat(everywhere.heard().stream()
                                .filter(heard -> heard.what().equals(id))
                                .map(Reader.Heard::sub))
                        .as("seed %d", seed)
                        .containsExactlyInAnyOrderElementsOf(notBehindADrop(id, published.getValue(), world.drops()));
            }
            routes.values().stream()
                    .map(route -> route.sender().busId())
                    .filter(bus -> world.forest().withId(bus) != null)
                    .forEach(bus -> assertThat(everywhere.heard().stream()
                                    .filter(heard -> heard.sub().equals(bus)
                                            && heard.topic().equals("bus.dropped"))
                                    .count())
                            .isEqualTo(world.drops().stream()
                                    .filter(drop -> routes.get(drop.id())
                                            .sender()
                                            .busId()
                                            .equals(bus))
                                    .count()));
            assertThat(world.dispatcher().state().traffic().size()).isZero();
            drops += world.drops().size();
        }
        assertThat(drops).isGreaterThan(200);
    }

    private static List<String> notBehindADrop(String id, Route route, List<Dropped> drops) {
        Set<Route.Stop> lost = new HashSet<>();
        for (int i = 0; i < route.stops().size(); i++) {
            Route.Stop stop = route.stops().get(i);
            if (lost.contains(route.before(i))
                    || drops.stream()
                            .anyMatch(drop -> drop.id().equals(id)
                                    && drop.bus().equals(stop.path().text()))) {
                lost.add(stop);
            }
        }
        return route.stops().stream()
                .filter(stop -> !lost.contains(stop))
                .map(Route.Stop::busId)
                .toList();
    }
}
