package dev.shardwire.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every {@code Class}, {@code Class.member} and {@code script.lua} that a page of the internals names is in the code. */
@Tag("quick")
class ClassNamesIT {
    private static final Pattern CLASS = Pattern.compile("([A-Z][a-z]\\w*)(?:\\.(\\w+))?");
    private static final Pattern SCRIPT = Pattern.compile("[\\w-]+\\.lua");

    private static final List<String> SHARED_MODULES =
            List.of("libs/wire", "libs/server-web", "libs/server-redis", "libs/naming-client", "libs/bus-client");

    /** Services have classes of the same name, so a page is held to the service that it is about. */
    private static final Map<String, String> SERVICE_BY_PAGE = Map.of(
            "docs/internals/naming.md", "naming-service",
            "docs/internals/journey-of-a-registration.md", "naming-service",
            "docs/internals/bus.md", "bus-router",
            "docs/internals/relay.md", "bus-router",
            "docs/internals/mqtt.md", "bus-router",
            "docs/internals/journey-of-a-publish.md", "bus-router",
            "docs/internals/gateway.md", "p2p-gateway",
            "docs/internals/journey-of-a-players-message.md", "p2p-gateway");

    static Stream<Page> internals() {
        return Page.all().stream().filter(page -> page.name().startsWith("docs/internals/"));
    }

    @ParameterizedTest
    @MethodSource("internals")
    void whatAPageNamesExists(Page page) throws IOException {
        assertThat(missingNames(page))
                .as("what %s names and the code lacks", page)
                .isEmpty();
    }

    @Test
    void aMissingClassMemberOrScriptIsNoticed() throws IOException {
        var page = new Page("docs/internals/bus.md", """
                `BusRouter.main` `BusRouter.stop` `Pool` `Pond` `NamingService` `commit.lua` `comet.lua` `XREAD` `epoch`
                """);
        assertThat(missingNames(page)).containsExactly("BusRouter.stop", "Pond", "NamingService", "comet.lua");
    }

    private static List<String> missingNames(Page page) throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String module : SHARED_MODULES) {
            sources.addAll(sourcesOf(module));
        }
        if (SERVICE_BY_PAGE.containsKey(page.name())) {
            sources.addAll(sourcesOf(SERVICE_BY_PAGE.get(page.name())));
        }
        return page.codeSpans().stream()
                .filter(span -> isMissing(span, sources))
                .toList();
    }

    private static boolean isMissing(String span, List<Path> sources) {
        Matcher name = CLASS.matcher(span);
        if (name.matches()) {
            return sources.stream()
                    .filter(file -> file.endsWith(name.group(1) + ".java"))
                    .noneMatch(file -> name.group(2) == null || declares(file, name.group(2)));
        }
        return SCRIPT.matcher(span).matches() && sources.stream().noneMatch(file -> file.endsWith(span));
    }

    /** A method or a nested type, whose declaration the formatter indents by four spaces. */
    private static boolean declares(Path file, String member) {
        try {
            return Pattern.compile("(?m)^ {4}[\\w<@][^=(\n]* " + member + "[( <]")
                    .matcher(Files.readString(file))
                    .find();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Path> sourcesOf(String module) throws IOException {
        try (Stream<Path> files = Files.walk(Project.root().resolve(module + "/src/main"))) {
            return files.toList();
        }
    }
}
