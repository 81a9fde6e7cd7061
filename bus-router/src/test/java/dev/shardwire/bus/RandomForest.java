package dev.shardwire.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded buses, changes and topics. The names are few and start with one another, to provoke mix-ups. */
record RandomForest(Scenario scenario, Random random) {
    private static final List<String> NAMES = List.of("A", "AB", "A-", "A0", "A.B", "B", "é", "*", "a b");
    private static final List<String> TOKENS = List.of("a", "ab", "a-", "b");

    static RandomForest seeded(long seed, double... bandwidths) {
        RandomForest forest = new RandomForest(new Scenario(), new Random(seed));
        forest.scenario.create("/A", LinkSettings.UNLIMITED);
        for (int i = 0; i < 14; i++) {
            String parent = forest.random.nextInt(7) == 0 ? "" : forest.path();
            double bandwidth = bandwidths.length == 0
                    ? LinkSettings.UNLIMITED
                    : bandwidths[forest.random.nextInt(bandwidths.length)];
            forest.scenario.create(parent + "/" + forest.pick(NAMES), bandwidth);
        }
        return forest;
    }

    String path() {
        return pick(scenario.paths());
    }

    /** The bus itself, one of its ancestors, or null. */
    String within(String path) {
        List<String> names = new BusPath(path).names();
        return random.nextBoolean() ? null : "/" + String.join("/", names.subList(0, 1 + random.nextInt(names.size())));
    }

    String topic() {
        return Stream.generate(() -> pick(TOKENS)).limit(1L + random.nextInt(3)).collect(Collectors.joining("."));
    }

    String pattern() {
        String tokens = Stream.of(topic().split("\\.", -1))
                .map(token -> random.nextBoolean() ? "*" : token)
                .collect(Collectors.joining("."));
        return pick(List.of(tokens, tokens, tokens + ".>", ">"));
    }

    /** Tries one change, which the rules may well refuse. */
    void reshape() {
        String bus = path();
        try {
            switch (random.nextInt(7)) {
                case 0, 1 -> scenario.detach(bus);
                case 2, 3, 4 -> scenario.attach(bus, scenario.bus(path()).root().id());
                case 5 -> scenario.rename(bus, pick(NAMES));
                default -> {
                    if (scenario.bus(bus).parent() != null) {
                        scenario.remove(bus);
                    }
                }
            }
        } catch (Refusal refusal) {
            assertThat(refusal.status()).isEqualTo(409);
        }
    }

    private String pick(List<String> options) {
        return options.get(random.nextInt(options.size()));
    }
}
