package dev.shardwire.naming.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.wire.json.Json;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class ScenariosTest {
    record Scenario(String name, List<Step> steps) {}

    record Step(JsonNode frame, boolean disconnected, long advanceMs, Expect expect) {}

    record Expect(List<String> events, List<String> view, List<String> unconfirmed, boolean current, Cursor cursor) {}

    @TestFactory
    Stream<DynamicTest> theViewPassesEveryScenarioFile() {
        File[] files = new File("src/test/resources/scenarios").listFiles((folder, name) -> name.endsWith(".json"));
        assertThat(files).isNotEmpty();
        return Stream.of(files)
                .sorted()
                .map(file -> Json.MAPPER.readValue(file, Scenario.class))
                .map(scenario -> DynamicTest.dynamicTest(scenario.name(), () -> run(scenario)));
    }

    private static void run(Scenario scenario) {
        RegistryView view = new RegistryView();
        for (int i = 0; i < scenario.steps().size(); i++) {
            Step step = scenario.steps().get(i);
            Expect expect = step.expect();
            String where = scenario.name() + ", step " + (i + 1);

            List<Change> changes = take(step, view);

            List<Entry> entries = view.services().stream()
                    .flatMap(service -> view.instances(service).stream())
                    .toList();
            assertThat(changes.stream().map(ScenariosTest::describe))
                    .as(where)
                    .containsExactlyInAnyOrderElementsOf(expect.events());
            assertThat(names(entries.stream())).as(where).containsExactlyInAnyOrderElementsOf(expect.view());
            assertThat(names(entries.stream().filter(entry -> view.isUnconfirmed(entry.service(), entry.id()))))
                    .as(where)
                    .containsExactlyInAnyOrderElementsOf(expect.unconfirmed());
            assertThat(view.isCurrent()).as(where).isEqualTo(expect.current());
            if (expect.cursor() != null) {
                assertThat(view.cursor()).as(where).contains(expect.cursor());
            }
        }
    }

    private static List<Change> take(Step step, RegistryView view) {
        if (step.advanceMs() > 0) {
            return view.advance(step.advanceMs());
        }
        if (step.disconnected()) {
            view.onDisconnected();
        } else if (step.frame().get("type").asString().equals("stale")) {
            view.onStale();
        } else {
            return view.onSync(Json.MAPPER.treeToValue(step.frame(), Sync.class));
        }
        return List.of();
    }

    private static String describe(Change change) {
        return change.kind().name().toLowerCase(Locale.ROOT) + " "
                + change.entry().instanceId();
    }

    private static Stream<String> names(Stream<Entry> entries) {
        return entries.map(entry -> entry.instanceId().toString());
    }
}
