package dev.shardwire.system.js;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs the scripts in {@code src/test/js}, which find the services through their environment. */
public final class Node {
    public static final Path SCRIPTS = Project.root().resolve("system-tests/src/test/js");

    private Node() {}

    /** Runs a file of {@code node:test} tests, and fails with its output unless all pass. */
    public static void test(Path script, Suite suite) {
        test(script, suite, Map.of());
    }

    /** @param environment adds variables, or replaces the services' addresses */
    public static void test(Path script, Suite suite, Map<String, String> environment) {
        Child.run("node", command(script, suite, environment));
    }

    /** For a test that acts on the suite while the script runs. */
    public static Child start(Path script, Suite suite, Map<String, String> environment) {
        return Child.start("node", command(script, suite, environment));
    }

    private static ProcessBuilder command(Path script, Suite suite, Map<String, String> environment) {
        ProcessBuilder command = command(script, suite);
        command.environment().putAll(environment);
        return command;
    }

    static ProcessBuilder command(Path script, Suite suite) {
        installTools();
        var command = new ProcessBuilder("node", "--experimental-websocket", "--no-warnings", script.toString());
        command.environment().put("NAMING_URL", suite.naming(0).url());
        command.environment().put("BUS_URL", suite.bus(0).url());
        command.environment().put("GATEWAY_URL", suite.gateway(0).url());
        command.environment().put("TOKEN_SECRET", suite.tokens().secret());
        return command.directory(script.getParent().toFile());
    }

    static void npm(Path folder, String... arguments) {
        var command = new ProcessBuilder("npm", "--no-audit", "--no-fund", "--no-update-notifier");
        command.command().addAll(List.of(arguments));
        Child.run("npm", command.directory(folder.toFile()));
    }

    /** {@code ./dev test} has done this already, but plain Maven has not. */
    static void installTools() {
        if (!Files.isDirectory(Project.root().resolve("node_modules"))) {
            npm(Project.root(), "ci");
        }
    }
}
