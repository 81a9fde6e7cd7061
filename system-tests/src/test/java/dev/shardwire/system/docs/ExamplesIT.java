package dev.shardwire.system.docs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each page's {@code sh} blocks and then its {@code java} blocks, on an empty Redis. {@code console} blocks are not
 * run, and {@code PackedModuleIT} runs the {@code js} blocks.
 */
class ExamplesIT {
    /** {@code StarterIT} builds this page's examples into applications. */
    private static final String STARTERS_GUIDE = "docs/guides/spring-cloud.md";

    @AutoClose
    private static final Suite suite = Suite.of(1, 1, 1).start().awaitRegistered();

    static List<Page> pages() {
        return Page.all().stream()
                .filter(page -> !page.name().equals(STARTERS_GUIDE))
                .filter(page ->
                        !page.blocksIn("sh").isEmpty() || !page.blocksIn("java").isEmpty())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void theExamplesWork(Page page) throws IOException {
        startAfresh();
        run(page);
    }

    @Test
    void aWrongExampleIsNoticed() throws IOException {
        String refused = "```sh\ncurl localhost:8082/v1/buses/nowhere\n```\n";
        run(sample(refused + "```json\n{\"status\": 404, \"code\": \"not-…\"}\n```\n"));

        assertThatThrownBy(() -> run(sample(refused))).hasMessageContaining("refusals that are not shown");
        assertThatThrownBy(() -> run(sample(refused + "```json\n{\"status\": 404, \"code\": \"gone\"}\n```\n")))
                .hasMessageContaining("The output shown differs");
        assertThatThrownBy(() -> run(sample("```sh\necho one\n```\n\n```text\ntwo\n```\n")))
                .hasMessageContaining("The output shown differs");
        assertThatThrownBy(() -> run(sample("```sh\nfalse | cat\ntrue\n```\n"))).hasMessageContaining("exit code");
        assertThatThrownBy(() -> run(sample("```java\nNamingClient.nothing();\n```\n")))
                .hasMessageContaining("exit code");
    }

    private static Page sample(String text) {
        return new Page("sample.md", text);
    }

    private static void run(Page page) throws IOException {
        try (var examples = new Examples(suite, page)) {
            examples.runShell();
            if (!page.blocksIn("java").isEmpty()) {
                examples.runJava();
            }
        }
    }

    private static void startAfresh() {
        List<Double> before =
                suite.services().stream().map(ExamplesIT::epochChanges).toList();
        suite.redis().empty();
        await().atMost(20, SECONDS).pollInterval(20, MILLISECONDS).untilAsserted(() -> {
            for (int i = 0; i < before.size(); i++) {
                assertThat(epochChanges(suite.services().get(i))).isGreaterThan(before.get(i));
            }
            // These three need Redis, so they answer only once the new epoch is loaded.
            suite.naming(0).http().get("/v1/services/any/instances/any").expect(404);
            suite.bus(0).http().delete("/v1/buses/any").expect(404);
            suite.gateway(0).http().delete("/v1/peers/any").expect(404);
        });
        suite.awaitRegistered();
    }

    private static double epochChanges(Service service) {
        return service.metric("shardwire_epoch_changes_total");
    }
}
