package dev.shardwire.system.starter;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The Maven project in this package's resources, built outside the checkout. Each {@code {{docs: text}}} in it is
 * replaced by the code block of {@code docs/guides/spring-cloud.md} that holds that text.
 */
final class UsersProject {
    private static final Path TEMPLATE = Project.root().resolve("system-tests/src/test/resources/starter");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{docs: (.+?)}}");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?s)```\\w+\n(.*?)```");
    private static final Map<String, String> MODULE_BY_ARTIFACT = Map.of(
            "shardwire", ".",
            "wire", "libs/wire",
            "naming-client", "libs/naming-client",
            "shardwire-spring-cloud-starter", "libs/spring-cloud-starter");

    private final Path folder;

    private UsersProject(Path folder) {
        this.folder = folder;
    }

    static UsersProject build(Path temporary) throws IOException {
        Path project = temporary.resolve("project");
        Path repository = temporary.resolve("repository");
        write(project);
        borrowOthersArtifacts(repository);
        installOurs(repository);
        var maven = new ProcessBuilder("mvn", "-B", "-q", "-Dmaven.repo.local=" + repository, "package");
        maven.environment().merge("MAVEN_OPTS", "-XX:TieredStopAtLevel=1", (given, ours) -> given + " " + ours);
        Child.run("users-project", maven.directory(project.toFile()));
        return new UsersProject(project);
    }

    Path jar(String module) {
        return folder.resolve("%s/target/%<s-1.jar".formatted(module));
    }

    private static void write(Path project) throws IOException {
        List<String> blocks = CODE_BLOCK
                .matcher(Files.readString(Project.root().resolve("docs/guides/spring-cloud.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        try (Stream<Path> files = Files.walk(TEMPLATE)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = project.resolve(TEMPLATE.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.writeString(
                        copy,
                        PLACEHOLDER
                                .matcher(Files.readString(file))
                                .replaceAll(wanted -> Matcher.quoteReplacement(blockWith(wanted.group(1), blocks))));
            }
        }
    }

    private static String blockWith(String text, List<String> blocks) {
        return blocks.stream()
                .filter(block -> block.contains(text))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No code block in the docs holds " + text));
    }

    /** Links to this build's repository, so that nothing is downloaded twice and nothing of ours is left there. */
    private static void borrowOthersArtifacts(Path repository) throws IOException {
        Files.createDirectories(repository);
        Path shared =
                Path.of(System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository"));
        try (Stream<Path> groups = Files.list(shared)) {
            for (Path group : groups.filter(path -> !path.endsWith("dev")).toList()) {
                Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
            }
        }
    }

    private static void installOurs(Path repository) throws IOException {
        Matcher declared = Pattern.compile("<artifactId>shardwire</artifactId>\\s*<version>(.+?)<")
                .matcher(Files.readString(Project.root().resolve("pom.xml")));
        String version = declared.results().findFirst().orElseThrow().group(1);
        for (var artifact : MODULE_BY_ARTIFACT.entrySet()) {
            Path module = Project.root().resolve(artifact.getValue());
            String name = artifact.getKey() + "-" + version;
            Path home =
                    Files.createDirectories(repository.resolve(Path.of("dev/shardwire", artifact.getKey(), version)));
            Files.copy(module.resolve("pom.xml"), home.resolve(name + ".pom"));
            if (Files.isDirectory(module.resolve("src"))) {
                Files.copy(module.resolve("target/" + name + ".jar"), home.resolve(name + ".jar"));
            }
        }
    }
}
