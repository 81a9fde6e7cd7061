package dev.shardwire.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.cli.Shardwire;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Runs {@code shardwire} in this JVM. A line is split at its spaces, and further arguments stay whole. */
record Cli(Map<String, String> variables, String input) {
    static Cli of(Suite suite) {
        return new Cli(
                Map.of(
                        "SHARDWIRE_NAMING_URLS", suite.naming(0).url() + "/",
                        "SHARDWIRE_BUS_URLS", suite.bus(0).url().replace("http://", ""),
                        "SHARDWIRE_GATEWAY_URLS", suite.gateway(0).url()),
                "");
    }

    Cli with(String variable, String value) {
        Map<String, String> more = new HashMap<>(variables);
        more.put(variable, value);
        return new Cli(more, input);
    }

    Cli reading(String text) {
        return new Cli(variables, text);
    }

    Run start(String line, String... more) {
        return new Run(this, line, more);
    }

    String out(String line, String... more) {
        try (Run run = start(line, more)) {
            return run.awaitExit(0).out();
        }
    }

    JsonNode json(String line, String... more) {
        return TestJson.parse(out(line + " --json", more));
    }

    /** The one line of a command that fails with 1. */
    String failure(String line, String... more) {
        try (Run run = start(line, more)) {
            assertThat(run.awaitExit(1).err().lines()).hasSize(1);
            assertThat(run.out()).isEmpty();
            return run.err();
        }
    }

    static final class Run implements AutoCloseable {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private final ByteArrayOutputStream err = new ByteArrayOutputStream();
        private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
        private final Thread thread;

        private Run(Cli cli, String line, String... more) {
            List<String> arguments = new ArrayList<>(List.of(line.split(" ", -1)));
            arguments.addAll(List.of(more));
            var in = new ByteArrayInputStream(cli.input.getBytes(UTF_8));
            thread = new Thread(() -> exitCode.complete(Shardwire.run(arguments, cli.variables, in, out, err)));
            thread.start();
        }

        Run awaitNote(String text) {
            await().atMost(20, SECONDS)
                    .pollInterval(10, MILLISECONDS)
                    .untilAsserted(() -> assertThat(err()).contains(text));
            return this;
        }

        Run awaitLines(int count) {
            await().atMost(20, SECONDS)
                    .pollInterval(10, MILLISECONDS)
                    .until(() -> out().lines().count() >= count);
            return this;
        }

        Run awaitExit(int expected) {
            int actual = exitCode.completeOnTimeout(-1, 30, SECONDS).join();
            assertThat(actual).as("the exit code after:%n%s%s", out(), err()).isEqualTo(expected);
            return this;
        }

        String out() {
            return out.toString(UTF_8);
        }

        String err() {
            return err.toString(UTF_8);
        }

        @Override
        public void close() {
            thread.interrupt();
        }
    }
}
