package dev.shardwire.system.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs one page's examples in a folder of their own, with the default ports leading to a suite's. */
final class Examples implements AutoCloseable {
    private static final Map<Integer, Jar> DEFAULT_PORTS = Map.of(8081, Jar.NAMING, 8082, Jar.BUS, 8083, Jar.GATEWAY);
    private static final Pattern REFUSAL = Pattern.compile("(?m)^HTTP/\\S+ ([45]\\d\\d)");
    private static final int NOBODY = Ports.free();

    /** Whatever is not one of the services leads to a closed port, so no example can leave this machine. */
    private static final String SHELL = """
            set -euo pipefail
            curl() {
              local status=0
              command curl --disable --silent --show-error --noproxy '*' --max-time 30 --dump-header last-headers \\
                %s --connect-to ::%s:%d "$@" || status=$?
              cat last-headers >>"$block_.headers"
              return $status
            }
            : >last-headers
            """;

    private static final String JAVA = """
            import dev.shardwire.bus.client.*;
            import dev.shardwire.naming.client.*;
            import dev.shardwire.naming.protocol.*;
            import dev.shardwire.peer.client.*;
            import dev.shardwire.wire.ResponderError;
            import dev.shardwire.wire.call.Reply;
            import dev.shardwire.wire.json.RawJson;
            import java.net.URI;
            import java.time.Duration;
            import java.util.*;

            class Example {
                public static void main(String[] args) throws Exception {
                    %s
                    System.exit(0);
                }
            }
            """;

    private final Path folder = Project.newFolder("examples");
    private final Suite suite;
    private final Page page;

    Examples(Suite suite, Page page) {
        this.suite = suite;
        this.page = page;
    }

    /** All {@code sh} blocks in one shell, so that variables carry over. */
    void runShell() throws IOException {
        List<Page.Block> blocks = page.blocksIn("sh");
        String routes = DEFAULT_PORTS.keySet().stream()
                .map(port -> "--connect-to localhost:%d:%s:%d".formatted(port, Ports.HOST, portFor(port)))
                .collect(joining(" "));
        var script = new StringBuilder(SHELL.formatted(routes, Ports.HOST, NOBODY));
        for (Page.Block block : blocks) {
            script.append("block_=%d; echo \"line $block_\"; : >$block_.headers\n{\n%s} >$block_.out\n"
                    .formatted(block.line(), block.code()));
        }
        Files.writeString(folder.resolve("examples.sh"), script);
        run("bash", "examples.sh");
        for (Page.Block block : blocks) {
            check(block);
        }
    }

    /** All {@code java} blocks, as the body of one method. */
    void runJava() throws IOException {
        String code = page.blocksIn("java").stream().map(Page.Block::code).collect(joining());
        for (int port : DEFAULT_PORTS.keySet()) {
            code = code.replace("localhost:" + port, Ports.HOST + ":" + portFor(port));
        }
        assertThat(code).doesNotContainPattern("URI\\.create\\(\"(?!http://" + Ports.HOST + ":)");
        Files.writeString(folder.resolve("Example.java"), JAVA.formatted(code));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        run(java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"), "Example.java");
    }

    @Override
    public void close() {
        Project.delete(folder);
    }

    private void check(Page.Block block) throws IOException {
        String printed = Files.readString(folder.resolve(block.line() + ".out"));
        String where = "%s:%d, which printed%n%s%n".formatted(page, block.line(), printed);
        assertThat(REFUSAL.matcher(Files.readString(folder.resolve(block.line() + ".headers")))
                        .results()
                        .map(refusal -> refusal.group(1))
                        .filter(status -> !showsRefusal(block, status)))
                .as("refusals that are not shown at %s", where)
                .isEmpty();
        assertThat(ShownOutput.matches(block, printed))
                .withFailMessage("The output shown differs at %s", where)
                .isTrue();
    }

    /** By its status, in the output or in a comment. */
    private static boolean showsRefusal(Page.Block block, String status) {
        return block.output().contains(status)
                || Pattern.compile("# .*\\b" + status).matcher(block.code()).find();
    }

    private void run(String... command) {
        try (Child child = Child.start("examples", new ProcessBuilder(command).directory(folder.toFile()))) {
            int exitCode = child.awaitExit(Duration.ofSeconds(60));
            assertThat(exitCode)
                    .as("the exit code of the examples of %s:%n%s", page, child.log())
                    .isZero();
        }
    }

    private int portFor(int defaultPort) {
        return suite.replicas(DEFAULT_PORTS.get(defaultPort)).get(0).port();
    }
}
