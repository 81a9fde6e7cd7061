package dev.shardwire.system.js;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.docs.Page;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The JavaScript client as users get it: packed, and installed in a project outside the checkout. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PackedModuleIT {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Pattern EXAMPLE = Pattern.compile("```js\n(.*?)```(?:\n\n```text\n(.*?)```)?", Pattern.DOTALL);

    @AutoClose
    static final Suite suite = Suite.of(1, 1, 1).start().awaitRegistered();

    @TempDir
    static Path project;

    @BeforeAll
    static void packAndInstall() throws IOException {
        Node.installTools();
        Node.npm(Project.root(), "pack", "./libs/js", "--pack-destination", project.toString());
        Path archive = filesIn(project).get(0);
        Files.writeString(project.resolve("package.json"), "{\"type\": \"module\"}");
        Node.npm(project, "install", "--offline", archive.toString());
        Files.createSymbolicLink(
                project.resolve("node_modules/ws"), Project.root().resolve("node_modules/ws"));
        for (Path script : filesIn(Node.SCRIPTS.resolve("packed"))) {
            Files.copy(script, project.resolve(script.getFileName()));
        }
    }

    @Test
    void itsDeclarationsCatchMistakesInAUsersCode() {
        String tsc = Project.root().resolve("node_modules/.bin/tsc").toString();
        var check = new ProcessBuilder(tsc, "--noEmit", "--strict", "--checkJs", "--module", "nodenext", "typed.js");

        assertThat(Child.run("tsc", check.directory(project.toFile()))).isEmpty();
    }

    @Test
    void theExamplesInTheDocsPrintWhatTheDocsSay() throws IOException {
        String pages = Page.all().stream().map(Page::text).collect(joining("\n"));
        List<MatchResult> examples = EXAMPLE.matcher(pages).results().toList();
        assertThat(examples).isNotEmpty();

        for (MatchResult example : examples) {
            String code = example.group(1)
                    .replace("http://localhost:8081", suite.naming(0).url())
                    .replace("http://localhost:8082", suite.bus(0).url())
                    .replace("http://localhost:8083", suite.gateway(0).url());
            Path script = Files.writeString(project.resolve("example.js"), code);

            assertThat(Child.run("example", Node.command(script, suite)))
                    .as(code)
                    .isEqualTo(example.group(2));
        }
    }

    @Test
    void itsClientsKeepTheirPromisesOverFaultyLinks() {
        Node.test(project.resolve("clients.test.js"), suite);
    }

    @Test
    void itCallsServesWorksAndRetains() {
        Node.test(project.resolve("bus.test.js"), suite);
    }

    @Test
    void itPlaysAGameWithAServerInCharge() {
        Node.test(project.resolve("game.test.js"), suite);
    }

    @Test
    void aScriptSurvivesARestartOfAllThreeServices() {
        survive("restart.js", () -> suite.each(Service::kill).start().awaitRegistered());
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aScriptIsToldWhatRedisLostAndCarriesOn() {
        survive("redis-loss.js", suite.redis()::empty);
    }

    private static void survive(String name, Runnable fault) {
        try (Child script = Child.start("survivor", Node.command(project.resolve(name), suite))) {
            await().atMost(PATIENCE).until(() -> script.log().contains("under way") || !script.isAlive());

            fault.run();

            assertThat(script.awaitExit(PATIENCE)).as(script.log()).isZero();
            assertThat(script.log()).contains("survived");
        }
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
