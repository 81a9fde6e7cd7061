package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RoutingTest {
    private record Listening(String sub, String busId, String pattern) {}

    @Test
    void planDeliversExactlyWhatTheTwoRulesDoHopByHop() {
        int deliveries = 0;
        for (long seed = 0; seed < 200; seed++) {
            RandomForest random = RandomForest.seeded(seed);
            Scenario scenario = random.scenario();
            Reader reader = new Reader(scenario);
            List<Listening> listening = new ArrayList<>();
            for (int round = 0; round < 20; round++) {
                Listening added =
                        new Listening("s" + round, scenario.bus(random.path()).id(), random.pattern());
                listening.add(added);
                reader.subscribe(added.sub(), added.busId(), added.pattern());
                random.reshape();

                String sender = random.path();
                String within = random.within(sender);
                String topic = random.topic();
                List<String> expected = new ArrayList<>();
                for (String bus : hopByHop(scenario.paths(), sender, sender, within)) {
                    listening.stream()
                            .filter(one -> one.busId().equals(scenario.bus(bus).id()) && matches(one.pattern(), topic))
                            .forEach(one -> expected.add(one.sub() + " on " + bus));
                }
                for (double size : new double[] {0, 1}) {
                    reader.heard().clear();
                    scenario.publish(sender, within, topic, size);
                    assertThat(reader.heard().stream()
                                    .map(heard -> heard.sub() + " on " + heard.bus())
                                    .sorted()
                                    .toList())
                            .as("seed %d, round %d, size %s", seed, round, size)
                            .isEqualTo(expected.stream().sorted().toList());
                }
                deliveries += expected.size();
            }
        }
        assertThat(deliveries).isGreaterThan(3000);
    }

    /** The rules as they are stated, on nothing but a list of paths. */
    private static List<String> hopByHop(List<String> buses, String holder, String sender, String within) {
        List<String> reached = new ArrayList<>(List.of(holder));
        for (String bus : buses) {
            boolean up = bus.equals(parent(holder)) && isPrefix(holder, sender) && !holder.equals(within);
            boolean down = parent(bus).equals(holder) && !isPrefix(bus, sender);
            if (up || down) {
                reached.addAll(hopByHop(buses, bus, sender, within));
            }
        }
        return reached;
    }

    private static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private static boolean isPrefix(String path, String of) {
        return (of + "/").startsWith(path + "/");
    }

    private static boolean matches(String pattern, String topic) {
        return topic.matches(pattern.replace(".", "\\.").replace("*", "[^.]+").replace(">", ".+"));
    }
}
